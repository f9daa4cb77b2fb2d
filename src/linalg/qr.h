// The QR factorisation, with the limited pivoting of base R's qr().
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Qr {
  Matrix betas;             // One for each reflection.
  std::vector<Size> pivot;  // The original place of each column, from 0.
  Size rank;
};

// Overwrites a with R and the reflections' vectors. A column moves to the end if less than
// `tolerance` of its length is independent of the columns before it. The columns may have any
// scale.
Qr qr(const Matrix& a, double tolerance);

}  // namespace clstats
