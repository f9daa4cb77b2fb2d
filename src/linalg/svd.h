// The singular value decomposition: bidiagonalise (gebrd), solve the Golub-Kahan tridiagonal form
// by divide and conquer, and back-transform the vectors. The values alone come from bisection or
// dqds (lasq1), which keep the digits of small ones.
#pragma once

#include <optional>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Svd {
  std::vector<double> values;  // Decreasing.
  std::optional<Matrix> u, v;
};

// The matrix is not empty, has no fewer rows than columns, is scaled as two_sided.h asks, and is
// destroyed. Unless `nu` is 0, u has at least so many columns.
Svd svd(const Matrix& a, Size nu, bool with_v);

}  // namespace clstats
