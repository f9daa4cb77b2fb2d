// Out-of-place transpose, tiled through local memory.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// A new matrix in x's family.
Matrix transpose(const Matrix& x);

}  // namespace clstats
