#include "linalg/svd.h"

#include <algorithm>

#include "linalg/bidiagonal.h"
#include "linalg/householder.h"
#include "linalg/lapack.h"
#include "linalg/qr.h"
#include "linalg/tridiagonal_eigen.h"
#include "linalg/utils.h"
#include "matrix/select.h"

namespace clstats {
namespace {

// Every other row of `both`, from `first` on, made orthonormal column by column.
Matrix orthonormal_half(const Matrix& both, Size first) {
  const Size n = both.cols();
  Selection half = everything(both);
  for (Size k = 0; k < n; ++k) half.rows.list.push_back(first + 2 * k);
  const Matrix packed = gather(both, half, both.type());
  const Matrix taus = qr(packed, 0).taus;

  std::vector<double> signs = read_diagonal(packed);
  for (double& sign : signs) sign = sign < 0 ? -1 : 1;
  Matrix out = zeros(both.kind(), n, n);
  assign(out.flattened(), diagonal_of(out), from_values(signs, both.kind()), both.type());
  apply_packed_q(packed, taus, out, false);
  return out;
}

}  // namespace

// The singular values of a bidiagonal matrix are the positive eigenvalues of its Golub-Kahan form:
// the tridiagonal matrix with a zero diagonal, whose off-diagonal interleaves the two diagonals.
// Its eigenvectors interleave the right and left singular vectors. For small values the two halves
// lose their orthogonality. Restoring it in order of decreasing value changes the product by no
// more than rounding does.
Svd svd(const Matrix& a, bool with_vectors) {
  Bidiagonal b = bidiagonalise(a);
  const Size n = a.rows();
  b.off_diagonal.push_back(0);
  if (!with_vectors) {
    lapack::lasq1(n, b.diagonal.data(), b.off_diagonal.data());
    return {b.diagonal, {}, {}};
  }
  std::vector<double> interleaved;
  for (Size k = 0; k < n; ++k)
    interleaved.insert(interleaved.end(), {b.diagonal[k], b.off_diagonal[k]});
  Eigenpairs both = tridiagonal_eigen(std::vector<double>(2 * n), interleaved, a.kind(), n);
  for (double& value : both.values) value = std::max(value, 0.0);

  const Matrix u = orthonormal_half(both.vectors, 1);
  const Matrix v = orthonormal_half(both.vectors, 0);
  apply_q(b.q, u, false);
  apply_q_from_second_row(b.p, v);
  return {both.values, u, v};
}

}  // namespace clstats
