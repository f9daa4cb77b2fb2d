// Cuppen's divide and conquer for a symmetric tridiagonal matrix (LAPACK's stedc). The host solves
// the secular equations, and the device multiplies the eigenvectors.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Eigenpairs {
  std::vector<double> values;
  Matrix vectors;
};

// The `wanted` largest eigenvalues, decreasing, and their vectors in a matrix of this kind.
Eigenpairs tridiagonal_eigen(std::vector<double> diagonal, std::vector<double> off_diagonal,
                             Kind kind, Size wanted);

}  // namespace clstats
