// Chosen elements of a lazy matrix, computed a block at a time.
#pragma once

#include "matrix/select.h"

namespace clstats {

// As gather() of select.h.
Matrix gather_lazy(const Matrix& x, const Selection& selection);

// The same, into a new matrix of x's context.
void gather_lazy(const Matrix& x, const Selection& selection, const Matrix& out);

// As gather(), for any view of a lazy matrix, and in any place and type of its context.
Matrix gather_lazy_view(const Matrix& view, const Selection& selection, Kind kind);

// One column, for these positions among all elements.
Matrix gather_lazy(const Matrix& x, const Index& positions);

}  // namespace clstats
