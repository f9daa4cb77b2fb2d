// Householder reduction of a symmetric matrix to tridiagonal form (LAPACK's sytrd).
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// a = Q T Q'. The columns of `q` are Q's Householder vectors, from the second row on.
struct Tridiagonal {
  std::vector<double> diagonal, off_diagonal;
  Matrix q;
};

// Reads both triangles of a, and destroys it.
Tridiagonal tridiagonalise(const Matrix& a);

}  // namespace clstats
