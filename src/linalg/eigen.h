// The symmetric eigenproblem, as LAPACK's syevd: tridiagonalise, solve by divide and conquer, and
// back-transform the vectors. The values alone come from bisection or sterf.
#pragma once

#include <optional>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct SymmetricEigen {
  std::vector<double> values;  // Decreasing.
  std::optional<Matrix> vectors;
};

// Of the symmetric matrix whose lower triangle is a's. It is not empty, is scaled as two_sided.h
// asks, and is destroyed.
SymmetricEigen symmetric_eigen(const Matrix& a, bool with_vectors);

}  // namespace clstats
