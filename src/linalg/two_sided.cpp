#include "linalg/two_sided.h"

#include <algorithm>
#include <array>

#include "linalg/utils.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

constexpr Size kTwoSidedBlock = 64;

}  // namespace

TwoSidedReduction::TwoSidedReduction(const Matrix& a, bool symmetric)
    : a_(a),
      u_(zeros(a.kind(), a.rows(), a.rows())),
      y_(zeros(a.kind(), a.rows(), kTwoSidedBlock)),
      v_(symmetric ? u_ : zeros(a.kind(), a.rows(), a.rows())),
      x_(symmetric ? y_ : zeros(a.kind(), a.rows(), kTwoSidedBlock)),
      program_(a.context().fit_groups(a.context().device().kind == "cpu" ? 16 : 256,
                                      linalg_program(a, "two_sided"))),
      gemv_(program_.kernel("gemv")),
      householder_vector_(program_.kernel("householder_vector")),
      symmetric_correction_(program_.kernel("symmetric_correction")),
      scratch_(Matrix::allocate(a.kind(), kTwoSidedBlock, 1)) {}

void TwoSidedReduction::gemv(const StridedView& a, const StridedView& x, const StridedView& y,
                             bool subtracts) const {
  if (a.rows == 0 || a.cols == 0) return;
  // Where rows are adjacent, a group takes at least 8 of them: one sector of the cache.
  const Size most = a.col_stride == 1 ? program_.group : std::max<Size>(1, program_.group / 8);
  Size team = 1;
  while (team < most && 8 * team < a.cols) team *= 2;
  bind_views(gemv_, a, a.rows, a.cols, x, y, subtracts, team)
      .launch_groups(ceil_div(a.rows, program_.group / team), program_.group);
}

void TwoSidedReduction::step(const StridedView& a, Size j, Size from, Size top, const Side& own,
                             const Side& other) const {
  const Range rows{top, a.rows};
  const Range later{j + 1, a.cols};
  const StridedView u = own.vectors.column(rows, own.count);
  const StridedView y = own.products.column(later, own.count);

  // The two terms, each as a tall factor and a wide one.
  struct Term {
    const StridedView& tall;
    const StridedView& wide;
    Range done;
  };
  const std::array<Term, 2> terms{Term{own.vectors, own.products, {0, own.count}},
                                  Term{other.products, other.vectors, {0, other.count}}};
  for (const Term& term : terms) {
    gemv(term.tall.block({from, a.rows}, term.done),
         term.wide.block({j, j + 1}, term.done).transposed(), a.column({from, a.rows}, j), true);
  }
  if (rows.size() == 0) return;
  bind_views(householder_vector_, a.column(rows, j), rows.size(), u)
      .launch_groups(1, program_.group);

  gemv(a.block(rows, later).transposed(), u, y, false);
  for (const Term& term : terms) {
    gemv(term.tall.block(rows, term.done).transposed(), u, StridedView(scratch_), false);
    gemv(term.wide.block(later, term.done), StridedView(scratch_), y, true);
  }
}

void TwoSidedReduction::symmetric_correction(const StridedView& product,
                                             const StridedView& vector) const {
  bind_views(symmetric_correction_, product, product.rows, vector).launch_groups(1, program_.group);
}

void TwoSidedReduction::run(
    const std::function<void(Size j, Side& left, Side& right)>& reduce_column) const {
  const Size n = a_.rows();
  const Range all{0, n};
  for (Size first = 0; first < n; first += kTwoSidedBlock) {
    const Range block = part(first, kTwoSidedBlock, n);
    Side left{StridedView(u_).block(all, block), StridedView(y_), 0};
    Side right{StridedView(v_).block(all, block), StridedView(x_), 0};
    for (Size j = block.begin; j < block.end; ++j) reduce_column(j, left, right);

    const Range rest{block.end, n};
    const Range done{0, block.size()};
    const Matrix trailing = a_.block(rest, rest);
    gemm_resident({u_.block(rest, block)}, {y_.block(rest, done), true}, trailing, -1, 1);
    gemm_resident({x_.block(rest, done)}, {v_.block(rest, block), true}, trailing, -1, 1);
    checkpoint(a_.context(), block.end, n);
  }
}

}  // namespace clstats
