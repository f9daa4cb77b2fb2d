// Blocked two-sided reduction by Householder reflectors: a symmetric matrix to tridiagonal form
// (LAPACK's sytrd), and another to upper bidiagonal form (Golub-Kahan; gebrd).
//
// As in latrd and labrd, the matrix is not updated within a block of steps. It stands for a - L R',
// where the panels L and R hold the block's Householder vectors, each opposite its product with the
// matrix. One gemm then updates the trailing matrix.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// Up to so many columns, the vectors of the reduced problem are found on the host and reflected one
// by one. That needs no program but the reduction's own.
constexpr Size kFewColumns = 64;

// a = unit Q B P', where Q and P are products of reflectors whose vectors are the columns of `q`
// and `p`. For a symmetric matrix, they are the same.
struct Reduced {
  std::vector<double> diagonal, off_diagonal;  // Of one length: the second ends in 0.
  Matrix q, p;
  bool symmetric;
  double unit;  // Brings B's largest element near 1, without which steqr may not converge.

  // The values of a, from those of B.
  std::vector<double> rescaled(std::vector<double> values) const;

  // c = Q c and c = P c.
  void apply_left(const Matrix& c) const;
  void apply_right(const Matrix& c) const;

  // The first `cols` columns of Q c, and P c, for few columns. The host's square c is continued as
  // the identity.
  Matrix left_times(const std::vector<double>& c, Size cols) const;
  Matrix right_times(const std::vector<double>& c) const;
};

// Both destroy a, which is not empty. The first reads its lower triangle, and the second needs no
// fewer rows than columns. Its sum of squares must be finite with room to spare. A column whose own
// is NEGLIGIBLE (utils.cl) gets no reflector, so the larger the scale, the more small values count.
Reduced tridiagonalise(const Matrix& a);
Reduced bidiagonalise(const Matrix& a);

}  // namespace clstats
