// The singular values of a bidiagonal matrix are the positive eigenvalues of its Golub-Kahan form:
// the tridiagonal matrix with a zero diagonal, whose off-diagonal interleaves the two diagonals.
// Its eigenvectors interleave the right and left singular vectors. For small values the two halves
// lose their orthogonality. Restoring it in order of decreasing value changes the product by no
// more than rounding does.
#include "linalg/svd.h"

#include <algorithm>

#include "linalg/householder.h"
#include "linalg/lapack.h"
#include "linalg/qr.h"
#include "linalg/tridiagonal_eigen.h"
#include "linalg/two_sided.h"
#include "linalg/utils.h"
#include "matrix/copy.h"
#include "matrix/select.h"

namespace clstats {
namespace {

// With more rows, even few columns are quicker to factor by QR first.
Size most_rows_without_qr(const Device& device) { return device.kind == "cpu" ? 4096 : 32768; }

std::vector<double> golub_kahan_form(const Reduced& b) {
  std::vector<double> interleaved;
  for (std::size_t k = 0; k < b.diagonal.size(); ++k) {
    interleaved.insert(interleaved.end(), {b.diagonal[k], b.off_diagonal[k]});
  }
  return interleaved;
}

Matrix with_diagonal(const std::vector<double>& diagonal, Kind kind, Size rows) {
  Matrix out = zeros(kind, rows, static_cast<Size>(diagonal.size()));
  assign(out.flattened(), diagonal_of(out), from_values(diagonal, kind), kind.type);
  return out;
}

// Every other row of `both`, from `first` on, made orthonormal column by column.
Matrix orthonormal_half(const Matrix& both, Size first) {
  const Size n = both.cols();
  Selection half = everything(both);
  for (Size k = 0; k < n; ++k) half.rows.list.push_back(first + 2 * k);
  const Matrix packed = gather(both, half, both.type());
  const Matrix taus = qr(packed, 0).taus;

  std::vector<double> signs = read_diagonal(packed);
  for (double& sign : signs) sign = sign < 0 ? -1 : 1;
  Matrix out = with_diagonal(signs, both.kind(), n);
  apply_packed_q(packed, taus, out, false);
  return out;
}

// The same on the host, for the first n columns of a square of order 2 n.
std::vector<double> orthonormal_half(const std::vector<double>& both, Size n, Size first) {
  std::vector<double> half(n * n);
  for (Size k = 0; k < n * n; ++k) half[k] = both[first + 2 * k];
  lapack::orthonormalise(n, half.data());
  return half;
}

Svd svd_of_few_columns(const Matrix& a, Size nu, bool with_v) {
  const Size n = a.cols();
  Reduced b = bidiagonalise(a);
  std::vector<double> diagonal(2 * n);
  const std::vector<double> both =
      lapack::steqr(2 * n, diagonal.data(), golub_kahan_form(b).data());
  lapack::lasq1(n, b.diagonal.data(), b.off_diagonal.data());
  Svd out{b.diagonal, {}, {}};
  if (nu > 0) out.u = b.left_times(orthonormal_half(both, n, 1), nu);
  if (with_v) out.v = b.right_times(orthonormal_half(both, n, 0));
  return out;
}

Svd svd_of_square(const Matrix& a, bool with_u, bool with_v) {
  const Size n = a.cols();
  const Reduced b = bidiagonalise(a);
  const Eigenpairs both =
      tridiagonal_eigen(std::vector<double>(2 * n), golub_kahan_form(b), a.kind(), n);
  Svd out{both.values, {}, {}};
  for (double& value : out.values) value = std::max(value, 0.0);
  if (with_u) out.u = orthonormal_half(both.vectors, 1);
  if (with_v) out.v = orthonormal_half(both.vectors, 0);
  if (out.u) b.apply_left(*out.u);
  if (out.v) b.apply_right(*out.v);
  return out;
}

// From that of R, in a = Q R.
Svd svd_of_tall(const Matrix& a, Size nu, bool with_v) {
  const Size n = a.cols();
  const Matrix taus = qr(a, 0).taus;
  const Matrix r = copy_as(a.block({0, n}, {0, n}), a.kind());
  keep_triangle(r, false, false);
  Svd out = svd(r, std::min(nu, n), with_v);
  if (out.u) {
    const Matrix u = with_diagonal(std::vector<double>(nu, 1), a.kind(), a.rows());
    const Range cols{0, std::min(nu, n)};
    overwrite(u.block({0, n}, cols), out.u->block({0, n}, cols));
    apply_packed_q(a, taus, u, false);
    out.u = u;
  }
  return out;
}

}  // namespace

Svd svd(const Matrix& a, Size nu, bool with_v) {
  const bool few =
      a.cols() <= kFewColumns && a.rows() <= most_rows_without_qr(a.context().device());
  if (!few && a.rows() > a.cols()) return svd_of_tall(a, nu, with_v);
  if (nu > 0 || with_v) {
    return few ? svd_of_few_columns(a, nu, with_v) : svd_of_square(a, nu > 0, with_v);
  }
  Reduced b = bidiagonalise(a);
  lapack::lasq1(a.cols(), b.diagonal.data(), b.off_diagonal.data());
  return {b.diagonal, {}, {}};
}

}  // namespace clstats
