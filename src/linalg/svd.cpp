// The singular values of a bidiagonal matrix are the positive eigenvalues of its Golub-Kahan form:
// the tridiagonal matrix with a zero diagonal, whose off-diagonal interleaves the two diagonals.
// Its eigenvectors interleave the right and left singular vectors. For small values the two halves
// lose their orthogonality. Restoring it in order of decreasing value changes the product by no
// more than rounding does.
#include "linalg/svd.h"

#include <algorithm>

#include "linalg/bisection.h"
#include "linalg/cholesky.h"
#include "linalg/householder.h"
#include "linalg/lapack.h"
#include "linalg/qr.h"
#include "linalg/tridiagonal_eigen.h"
#include "linalg/trsm.h"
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

std::vector<double> not_negative(std::vector<double> values) {
  for (double& value : values) value = std::max(value, 0.0);
  return values;
}

std::vector<double> singular_values(Context& context, Reduced b) {
  const auto n = static_cast<Size>(b.diagonal.size());
  if (solves_tridiagonal(context, n)) {
    return b.rescaled(
        not_negative(bisect(context, std::vector<double>(2 * n), golub_kahan_form(b), n)));
  }
  lapack::lasq1(n, b.diagonal.data(), b.off_diagonal.data());
  return b.rescaled(b.diagonal);
}

Matrix with_diagonal(const std::vector<double>& diagonal, Kind kind, Size rows) {
  Matrix out = zeros(kind, rows, static_cast<Size>(diagonal.size()));
  assign(out.flattened(), diagonal_of(out), from_values(diagonal, kind), kind.type);
  return out;
}

// Cholesky QR, which is quicker than Householder's, and as good for columns that are nearly
// orthogonal already. Returns whether it succeeded; if not, x is as before.
bool orthonormalise_by_cholesky(const Matrix& x) {
  const Matrix gram = Matrix::allocate(x.kind(), x.cols(), x.cols());
  gemm_resident({x, true}, {x}, gram, 1, 0, Part::Symmetric);
  if (cholesky(gram) != 0) return false;
  trsm({{gram}, true}, {x, true});
  return true;
}

// Every other row of the vectors, from `first` on, made orthonormal column by column. Their cosines
// are about the precision times the condition number.
Matrix orthonormal_half(const Eigenpairs& both, Size first) {
  const Kind kind = both.vectors.kind();
  const Size n = both.vectors.cols();
  Selection half = everything(both.vectors);
  for (Size k = 0; k < n; ++k) half.rows.list.push_back(first + 2 * k);
  Matrix packed = gather(both.vectors, half, kind.type);
  const double least =
      16 * static_cast<double>(n) * machine_epsilon(kind.type) * both.values.front();
  if (both.values.back() > least && orthonormalise_by_cholesky(packed)) return packed;

  const Matrix taus = qr(packed, 0).taus;

  std::vector<double> signs = read_diagonal(packed);
  for (double& sign : signs) sign = sign < 0 ? -1 : 1;
  Matrix out = with_diagonal(signs, kind, n);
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
  const Reduced b = bidiagonalise(a);
  std::vector<double> diagonal(2 * n);
  const std::vector<double> both =
      lapack::steqr(2 * n, diagonal.data(), golub_kahan_form(b).data());
  Svd out{singular_values(a.context(), b), {}, {}};
  if (nu > 0) out.u = b.left_times(orthonormal_half(both, n, 1), nu);
  if (with_v) out.v = b.right_times(orthonormal_half(both, n, 0));
  return out;
}

Svd svd_of_square(const Matrix& a, bool with_u, bool with_v) {
  const Size n = a.cols();
  const Reduced b = bidiagonalise(a);
  const Eigenpairs both =
      tridiagonal_eigen(std::vector<double>(2 * n), golub_kahan_form(b), a.kind(), n);
  Svd out{b.rescaled(not_negative(both.values)), {}, {}};
  if (with_u) out.u = orthonormal_half(both, 1);
  if (with_v) out.v = orthonormal_half(both, 0);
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
  return {singular_values(a.context(), bidiagonalise(a)), {}, {}};
}

}  // namespace clstats
