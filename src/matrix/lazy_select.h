// Chosen elements of a lazy matrix, computed a block at a time.
#pragma once

#include "matrix/select.h"

namespace clstats {

// As gather() of select.h.
Matrix gather_lazy(const Matrix& x, const Selection& selection);

// One column, for these positions among all elements.
Matrix gather_lazy(const Matrix& x, const Index& positions);

}  // namespace clstats
