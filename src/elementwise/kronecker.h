// The Kronecker product, a block of each factor at a time.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// A new matrix of this kind, which is real.
Matrix kronecker(const Matrix& x, const Matrix& y, Kind kind);

}  // namespace clstats
