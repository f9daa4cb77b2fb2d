#include "linalg/tridiagonal_eigen.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/lapack.h"
#include "linalg/secular.h"
#include "linalg/utils.h"
#include "matrix/copy.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

constexpr Size kLargestLeaf = 64;

class TridiagonalSolver {
 public:
  TridiagonalSolver(std::vector<double> diagonal, std::vector<double> off_diagonal, Kind kind)
      : diagonal_(std::move(diagonal)), off_diagonal_(std::move(off_diagonal)), kind_(kind) {
    for (const auto* part : {&diagonal_, &off_diagonal_}) {
      for (const double value : *part) scale_ = std::max(scale_, std::abs(value));
    }
    scale_ = scale_ > 0 ? std::ldexp(1.0, std::ilogb(scale_)) : 1;
    for (auto* part : {&diagonal_, &off_diagonal_}) {
      for (double& value : *part) value /= scale_;
    }
  }

  // Of the whole matrix.
  Eigenpairs solve(Size wanted) {
    Eigenpairs all = solve({0, static_cast<Size>(diagonal_.size())}, wanted);
    for (double& value : all.values) value *= scale_;
    return all;
  }

 private:
  Eigenpairs solve(Range rows, Size wanted);
  Eigenpairs solve_leaf(Range rows, Size wanted);

  std::vector<double> diagonal_, off_diagonal_;
  Kind kind_;
  double scale_ = 0;
};

Eigenpairs TridiagonalSolver::solve_leaf(Range rows, Size wanted) {
  const Size n = rows.size();
  double* increasing = diagonal_.data() + rows.begin;
  const std::vector<double> vectors =
      lapack::steqr(n, increasing, off_diagonal_.data() + rows.begin);

  std::vector<double> values;
  std::vector<double> chosen;
  for (Size k = n - 1; k >= n - wanted; --k) {
    values.push_back(increasing[k]);
    chosen.insert(chosen.end(), vectors.begin() + k * n, vectors.begin() + (k + 1) * n);
  }
  return {values, from_values(chosen, kind_).reshaped(n, wanted)};
}

Eigenpairs TridiagonalSolver::solve(Range rows, Size wanted) {
  const Size n = rows.size();
  if (n <= kLargestLeaf) return solve_leaf(rows, wanted);

  // The matrix is two halves, each with a corner changed, plus a term of rank one.
  const Size upper = split_point(n, 4, n);
  const Size middle = rows.begin + upper;
  const double coupling = off_diagonal_[middle - 1];
  diagonal_[middle - 1] -= std::abs(coupling);
  diagonal_[middle] -= std::abs(coupling);
  const Eigenpairs top = solve({rows.begin, middle}, upper);
  const Eigenpairs bottom = solve({middle, rows.end}, n - upper);

  std::vector<double> d = top.values;
  d.insert(d.end(), bottom.values.begin(), bottom.values.end());
  std::vector<double> z = to_values(top.vectors.block({upper - 1, upper}, {0, upper}));
  for (const double value : to_values(bottom.vectors.block({0, 1}, {0, n - upper}))) {
    z.push_back(coupling < 0 ? -value : value);
  }
  const RankOneUpdate update(std::move(d), std::move(z), std::abs(coupling));

  const Matrix on_host = Matrix::allocate(kind_.at(Place::Host).of(DType::Double), n, wanted);
  parallel_for(wanted, std::max<Size>(1, 256 * kKiB / n), [&](Range chunk) {
    for (Size k = chunk.begin; k < chunk.end; ++k) {
      update.write_vector(k, reinterpret_cast<double*>(on_host.element(k * n)));
    }
  });
  const Matrix update_vectors = copy_as(on_host, kind_);
  Eigenpairs out{std::vector<double>(wanted), Matrix::allocate(kind_, n, wanted)};
  for (Size k = 0; k < wanted; ++k) out.values[k] = update.value(k);
  for (const auto& [half, part] : {std::pair{&top, Range{0, upper}}, {&bottom, Range{upper, n}}}) {
    gemm_resident({half->vectors}, {update_vectors.block(part, {0, wanted})},
                  out.vectors.block(part, {0, wanted}), 1, 0);
  }
  return out;
}

}  // namespace

Eigenpairs tridiagonal_eigen(std::vector<double> diagonal, std::vector<double> off_diagonal,
                             Kind kind, Size wanted) {
  return TridiagonalSolver(std::move(diagonal), std::move(off_diagonal), kind).solve(wanted);
}

}  // namespace clstats
