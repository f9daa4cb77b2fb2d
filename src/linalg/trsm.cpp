#include "linalg/trsm.h"

#include <algorithm>

#include "linalg/strided_view.h"
#include "linalg/utils.h"

namespace clstats {
namespace {

Size sides_per_group(Size group) { return std::min<Size>(group, 8); }

FittedProgram trsm_program(const Matrix& like) {
  Context& context = like.context();
  return context.fit_groups(context.device().kind == "cpu" ? 64 : 256, [&](Size group) {
    return linalg_program(like, "strips")
        .add("linalg/trsm")
        .define("SIDES", sides_per_group(group));
  });
}

StridedView view_of(const GemmOperand& op) {
  return op.transposed ? StridedView(op.x).transposed() : StridedView(op.x);
}

}  // namespace

TriangularSolver::TriangularSolver(const Matrix& like)
    : program_(trsm_program(like)),
      block_size_(program_.group),
      trsm_block_(program_.kernel("trsm_block")) {}

void TriangularSolver::solve(const Triangle& t, const GemmOperand& b) const {
  const Size n = b.rows();
  if (n == 0 || b.cols() == 0) return;
  if (n <= block_size_) {
    // PoCL would compile the kernel again for each size.
    const bool is_cpu = b.x.context().device().kind == "cpu";
    const Size group = is_cpu ? block_size_ : std::min(block_size_, round_up(n, 64));
    // An upper triangle is a lower one read from its last corner.
    const StridedView matrix = view_of(t.matrix);
    bind_views(trsm_block_,
               t.lower ? matrix : matrix.rows_reversed().transposed().rows_reversed().transposed(),
               n, t.unit, t.lower ? view_of(b) : view_of(b).rows_reversed(), b.cols())
        .launch_groups(ceil_div(b.cols(), sides_per_group(program_.group)), group);
    return;
  }
  const Size middle = split_point(n, block_size_, n);
  const Range first = t.lower ? Range{0, middle} : Range{middle, n};
  const Range second = t.lower ? Range{middle, n} : Range{0, middle};
  const GemmOperand solved = b.block(first, {0, b.cols()});
  const GemmOperand rest = b.block(second, {0, b.cols()});
  const GemmOperand off_diagonal = t.matrix.block(second, first);
  solve({t.matrix.block(first, first), t.lower, t.unit}, solved);
  if (b.transposed) {
    gemm_resident(solved.flipped(), off_diagonal.flipped(), rest.x, -1, 1);
  } else {
    gemm_resident(off_diagonal, solved, rest.x, -1, 1);
  }
  solve({t.matrix.block(second, second), t.lower, t.unit}, rest);
}

void trsm(const Triangle& t, const GemmOperand& b) { TriangularSolver(b.x).solve(t, b); }

}  // namespace clstats
