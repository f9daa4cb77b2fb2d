// The blocked Householder QR factorisation (LAPACK's geqrf, with recursive panels), with the
// limited column pivoting of base R's qr() (dqrdc2).
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Qr {
  Matrix taus;              // The scalar factor of each reflector: H = I - tau v v'.
  std::vector<Size> pivot;  // The original position of each column, from 0.
  Size rank;
};

// Overwrites a with R and the Householder vectors. A column moves to the end if less than
// `tolerance` of its norm is independent of the columns before it. The columns may have any
// scale.
Qr qr(const Matrix& a, double tolerance);

}  // namespace clstats
