// Householder reduction of a square matrix to upper bidiagonal form (Golub-Kahan; LAPACK's gebrd).
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// a = Q B P'. The columns of `q` and `p` are the Householder vectors of Q and P, the latter from
// the second row on.
struct Bidiagonal {
  std::vector<double> diagonal, off_diagonal;
  Matrix q, p;
};

// Destroys a.
Bidiagonal bidiagonalise(const Matrix& a);

}  // namespace clstats
