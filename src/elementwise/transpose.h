#pragma once

#include "matrix/matrix.h"

namespace clstats {

// A new matrix beside x.
Matrix transpose(const Matrix& x);

}  // namespace clstats
