#include "linalg/spectral.h"

#include <algorithm>
#include <cmath>

#include "linalg/householder.h"
#include "linalg/lapack.h"
#include "linalg/qr.h"
#include "linalg/secular.h"
#include "linalg/strided_view.h"
#include "linalg/tridiagonal.h"
#include "matrix/copy.h"
#include "matrix/select.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

constexpr Size kSmallestSplit = 64;

// Divide and conquer for a symmetric tridiagonal matrix: the host solves the secular equations, and
// the device multiplies the vectors.
class TridiagonalSolver {
 public:
  TridiagonalSolver(std::vector<double> diagonal, std::vector<double> beside, Kind kind)
      : diagonal_(std::move(diagonal)), beside_(std::move(beside)), kind_(kind) {
    for (const auto* part : {&diagonal_, &beside_}) {
      for (const double value : *part) scale_ = std::max(scale_, std::abs(value));
    }
    scale_ = scale_ > 0 ? std::ldexp(1.0, std::ilogb(scale_)) : 1;
    for (auto* part : {&diagonal_, &beside_}) {
      for (double& value : *part) value /= scale_;
    }
  }

  // The `wanted` largest values.
  Spectrum solve(Size wanted) {
    Solution all = solve({0, static_cast<Size>(diagonal_.size())}, wanted);
    for (double& value : all.values) value *= scale_;
    return {std::move(all.values), all.vectors, {}};
  }

 private:
  struct Solution {
    std::vector<double> values;
    Matrix vectors;
  };

  Solution solve(Range rows, Size wanted);
  Solution solve_small(Range rows, Size wanted);

  std::vector<double> diagonal_, beside_;
  Kind kind_;
  double scale_ = 0;
};

TridiagonalSolver::Solution TridiagonalSolver::solve_small(Range rows, Size wanted) {
  const auto n = static_cast<int>(rows.size());
  std::vector<double> vectors(rows.size() * n);
  std::vector<double> work(2 * rows.size());
  double* increasing = diagonal_.data() + rows.begin;
  int info = 0;
  dsteqr_("I", &n, increasing, beside_.data() + rows.begin, vectors.data(), &n, work.data(), &info,
          1);
  require_convergence(info);

  std::vector<double> values;
  std::vector<double> chosen;
  for (Size k = n - 1; k >= n - wanted; --k) {
    values.push_back(increasing[k]);
    chosen.insert(chosen.end(), vectors.begin() + k * n, vectors.begin() + (k + 1) * n);
  }
  return {values, from_values(chosen, kind_).reshaped(n, wanted)};
}

TridiagonalSolver::Solution TridiagonalSolver::solve(Range rows, Size wanted) {
  const Size n = rows.size();
  if (n <= kSmallestSplit) return solve_small(rows, wanted);

  // The matrix is two halves, each with a corner changed, plus a term of rank one.
  const Size upper = split_point(n, 4, n);
  const Size middle = rows.begin + upper;
  const double link = beside_[middle - 1];
  diagonal_[middle - 1] -= std::abs(link);
  diagonal_[middle] -= std::abs(link);
  const Solution top = solve({rows.begin, middle}, upper);
  const Solution bottom = solve({middle, rows.end}, n - upper);

  std::vector<double> d = top.values;
  d.insert(d.end(), bottom.values.begin(), bottom.values.end());
  std::vector<double> z = to_values(top.vectors.block({upper - 1, upper}, {0, upper}));
  for (const double value : to_values(bottom.vectors.block({0, 1}, {0, n - upper}))) {
    z.push_back(link < 0 ? -value : value);
  }
  const RankOneUpdate update(std::move(d), std::move(z), std::abs(link));

  const Matrix on_host = Matrix::allocate(kind_.at(Place::Host).of(DType::Double), n, wanted);
  parallel_for(wanted, std::max<Size>(1, 256 * kKiB / n), [&](Range piece) {
    for (Size k = piece.begin; k < piece.end; ++k) {
      update.write_vector(k, reinterpret_cast<double*>(on_host.element(k * n)));
    }
  });
  const Matrix mixing = copy_as(on_host, kind_);
  Solution out{std::vector<double>(wanted), Matrix::allocate(kind_, n, wanted)};
  for (Size k = 0; k < wanted; ++k) out.values[k] = update.value(k);
  for (const auto& [half, part] : {std::pair{&top, Range{0, upper}}, {&bottom, Range{upper, n}}}) {
    gemm_resident({half->vectors}, {mixing.block(part, {0, wanted})},
                  out.vectors.block(part, {0, wanted}), 1, 0);
  }
  return out;
}

void reflect_from_second_row(const Matrix& vectors, const Matrix& c) {
  reflect(vectors, c.block({1, c.rows()}, {0, c.cols()}), false);
}

// Every other row of `both`, from `first` on, made orthonormal column by column.
Matrix orthonormal_half(const Matrix& both, Size first) {
  const Size n = both.cols();
  Selection half = everything(both);
  for (Size k = 0; k < n; ++k) half.rows.list.push_back(first + 2 * k);
  const Matrix packed = gather(both, half, both.type());
  const Matrix betas = qr(packed, 0).betas;

  std::vector<double> signs = read_diagonal(packed);
  for (double& sign : signs) sign = sign < 0 ? -1 : 1;
  Matrix out = zeros(both.kind(), n, n);
  assign(out.flattened(), diagonal_of(out), from_values(signs, both.kind()), both.type());
  reflect_packed(packed, betas, out, false);
  return out;
}

}  // namespace

Spectrum symmetric_eigen(const Matrix& a, bool with_vectors) {
  keep_triangle(a, true, true);
  Condensed t = tridiagonalise(a);
  if (!with_vectors) {
    const auto n = static_cast<int>(a.rows());
    int info = 0;
    dsterf_(&n, t.diagonal.data(), t.beside.data(), &info);
    require_convergence(info);
    return {{t.diagonal.rbegin(), t.diagonal.rend()}, {}, {}};
  }
  Spectrum out = TridiagonalSolver(t.diagonal, t.beside, a.kind()).solve(a.rows());
  reflect_from_second_row(t.right, out.left.value());
  return out;
}

// The singular values of a bidiagonal matrix are the positive eigenvalues of the tridiagonal one
// with a zero diagonal and its elements in turn beside it, whose vectors interleave the right and
// left ones. For small values the two halves lose their orthogonality. Restoring it in order of
// decreasing value changes the product by no more than rounding does.
Spectrum singular_values(const Matrix& a, bool with_vectors) {
  Condensed b = bidiagonalise(a);
  const Size n = a.rows();
  b.beside.push_back(0);
  if (!with_vectors) {
    const auto order = static_cast<int>(n);
    std::vector<double> work(4 * n);
    int info = 0;
    dlasq1_(&order, b.diagonal.data(), b.beside.data(), work.data(), &info);
    require_convergence(info);
    return {b.diagonal, {}, {}};
  }
  std::vector<double> in_turn;
  for (Size k = 0; k < n; ++k) in_turn.insert(in_turn.end(), {b.diagonal[k], b.beside[k]});
  Spectrum both = TridiagonalSolver(std::vector<double>(2 * n), in_turn, a.kind()).solve(n);
  for (double& value : both.values) value = std::max(value, 0.0);

  const Matrix left = orthonormal_half(both.left.value(), 1);
  const Matrix right = orthonormal_half(both.left.value(), 0);
  reflect(b.left, left, false);
  reflect_from_second_row(b.right, right);
  return {both.values, left, right};
}

}  // namespace clstats
