// Eigenvalues and singular values, in decreasing order, and their vectors. The matrix is square and
// not empty, has finite values scaled to about 1, and is destroyed.
#pragma once

#include <optional>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Spectrum {
  std::vector<double> values;
  std::optional<Matrix> left, right;
};

// Of the symmetric matrix whose lower triangle is a's. The vectors are in `left`.
Spectrum symmetric_eigen(const Matrix& a, bool with_vectors);

Spectrum singular_values(const Matrix& a, bool with_vectors);

}  // namespace clstats
