// The singular value decomposition: bidiagonalise (gebrd), solve the Golub-Kahan tridiagonal form
// by divide and conquer, and back-transform the vectors. The values alone come from dqds (lasq1).
#pragma once

#include <optional>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Svd {
  std::vector<double> values;  // Decreasing.
  std::optional<Matrix> u, v;
};

// The matrix is square and not empty, has finite values scaled to about 1, and is destroyed.
Svd svd(const Matrix& a, bool with_vectors);

}  // namespace clstats
