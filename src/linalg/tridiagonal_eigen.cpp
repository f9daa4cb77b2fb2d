#include "linalg/tridiagonal_eigen.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/lapack.h"
#include "linalg/utils.h"
#include "runtime/client.h"
#include "runtime/thread_pool.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

constexpr Size kLargestLeaf = 64;

Size middle_of(Range rows) { return rows.begin + split_point(rows.size(), 4, rows.size()); }

class TridiagonalSolver {
 public:
  TridiagonalSolver(std::vector<double> diagonal, std::vector<double> off_diagonal, Kind kind)
      : diagonal_(std::move(diagonal)),
        off_diagonal_(std::move(off_diagonal)),
        kind_(kind),
        order_(static_cast<Size>(diagonal_.size())),
        secular_(solves_tridiagonal(*kind.context, order_) ? secular_solver_on_device(kind, order_)
                                                           : secular_solver_on_host(kind)) {}

  Eigenpairs solve(Size wanted) { return merge({0, order_}, solve_leaves(), wanted); }

 private:
  void divide(Range rows, std::vector<Range>& leaves);
  Matrix solve_leaves();
  Eigenpairs merge(Range rows, const Matrix& leaf_vectors, Size wanted);

  std::vector<double> diagonal_, off_diagonal_;
  Kind kind_;
  Size order_;
  std::unique_ptr<SecularSolver> secular_;
};

// The matrix is two halves, each with a corner changed, plus a term of rank one.
void TridiagonalSolver::divide(Range rows, std::vector<Range>& leaves) {
  if (rows.size() <= kLargestLeaf) return leaves.push_back(rows);
  const Size middle = middle_of(rows);
  diagonal_[middle - 1] -= std::abs(off_diagonal_[middle - 1]);
  diagonal_[middle] -= std::abs(off_diagonal_[middle - 1]);
  divide({rows.begin, middle}, leaves);
  divide({middle, rows.end}, leaves);
}

// Leaves their values in the diagonal, and returns their vectors side by side.
Matrix TridiagonalSolver::solve_leaves() {
  std::vector<Range> leaves;
  divide({0, order_}, leaves);
  std::vector<double> all(kLargestLeaf * order_);
  parallel_for(static_cast<Size>(leaves.size()), 2, [&](Range chunk) {
    for (Size leaf = chunk.begin; leaf < chunk.end; ++leaf) {
      const Size first = leaves[leaf].begin;
      const Size n = leaves[leaf].size();
      const std::vector<double> vectors =
          lapack::steqr(n, diagonal_.data() + first, off_diagonal_.data() + first);
      for (Size k = 0; k < n; ++k) {
        std::copy_n(vectors.begin() + k * n, n, all.begin() + (first + k) * kLargestLeaf);
      }
    }
  });
  return from_values(all, kind_).reshaped(kLargestLeaf, order_);
}

Eigenpairs TridiagonalSolver::merge(Range rows, const Matrix& leaf_vectors, Size wanted) {
  const Size n = rows.size();
  if (n <= kLargestLeaf) {
    return {{diagonal_.begin() + rows.begin, diagonal_.begin() + rows.begin + wanted},
            leaf_vectors.block({0, n}, {rows.begin, rows.begin + wanted})};
  }
  const Size middle = middle_of(rows);
  const Size upper = middle - rows.begin;
  const double coupling = off_diagonal_[middle - 1];
  const Eigenpairs top = merge({rows.begin, middle}, leaf_vectors, upper);
  const Eigenpairs bottom = merge({middle, rows.end}, leaf_vectors, n - upper);

  std::vector<double> d = top.values;
  d.insert(d.end(), bottom.values.begin(), bottom.values.end());
  std::vector<double> z = to_values(top.vectors.block({upper - 1, upper}, {0, upper}));
  for (const double value : to_values(bottom.vectors.block({0, 1}, {0, n - upper}))) {
    z.push_back(coupling < 0 ? -value : value);
  }
  Eigenpairs update = secular_->solve(std::move(d), std::move(z), std::abs(coupling), wanted);

  Eigenpairs out{std::move(update.values), Matrix::allocate(kind_, n, wanted)};
  for (const auto& [half, part] : {std::pair{&top, Range{0, upper}}, {&bottom, Range{upper, n}}}) {
    gemm_resident({half->vectors}, {update.vectors.block(part, {0, wanted})},
                  out.vectors.block(part, {0, wanted}), 1, 0);
  }
  return out;
}

}  // namespace

bool solves_tridiagonal(const Context& context, Size order) {
  const Device& device = context.device();
  return device.has_double &&
         ((device.kind != "cpu" && order > 256) || client().string("form") == "portable");
}

Eigenpairs tridiagonal_eigen(std::vector<double> diagonal, std::vector<double> off_diagonal,
                             Kind kind, Size wanted) {
  return TridiagonalSolver(std::move(diagonal), std::move(off_diagonal), kind).solve(wanted);
}

}  // namespace clstats
