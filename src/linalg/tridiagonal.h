// Reductions of a square matrix to two or three diagonals, by reflections. The matrix is destroyed.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// a = left B right', with the two products of reflections given by their vectors. Those of `right`
// leave the first row alone, and so start at the second.
struct Condensed {
  std::vector<double> diagonal, beside;
  Matrix left, right;
};

// Of a symmetric matrix, where `left` is `right` and B is tridiagonal.
Condensed tridiagonalise(const Matrix& a);

// B is upper bidiagonal.
Condensed bidiagonalise(const Matrix& a);

}  // namespace clstats
