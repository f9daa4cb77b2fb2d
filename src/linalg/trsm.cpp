#include "linalg/trsm.h"

#include <algorithm>

#include "linalg/strided_view.h"
#include "linalg/utils.h"

namespace clstats {
namespace {

constexpr Size kRhsPerTeam = 4;  // NRHS in trsm.cl.

StridedView view_of(const GemmOperand& op) {
  return op.transposed ? StridedView(op.x).transposed() : StridedView(op.x);
}

}  // namespace

Size diagonal_block_size(const Matrix& like, Size group) {
  return std::min<Size>(group, like.context().device().local_memory >= 40 * kKiB ? 64 : 32);
}

FittedProgram diagonal_block_program(const Matrix& like, const char* file) {
  return like.context().fit_groups(256, [&](Size group) {
    return linalg_program(like, "diagonal_block")
        .add(file)
        .define("BLOCK", diagonal_block_size(like, group));
  });
}

TriangularSolver::TriangularSolver(const Matrix& like)
    : program_(diagonal_block_program(like, "linalg/trsm")),
      block_size_(diagonal_block_size(like, program_.group)),
      trsm_block_(program_.kernel("trsm_block")) {}

void TriangularSolver::solve(const Triangle& t, const GemmOperand& b) const {
  const Size n = b.rows();
  if (n == 0 || b.cols() == 0) return;
  if (n <= block_size_) {
    // An upper triangle is a lower one read from its last corner.
    const StridedView matrix = view_of(t.matrix);
    bind_views(trsm_block_,
               t.lower ? matrix : matrix.rows_reversed().transposed().rows_reversed().transposed(),
               n, t.unit, t.lower ? view_of(b) : view_of(b).rows_reversed(), b.cols())
        .launch_groups(ceil_div(b.cols(), program_.group / block_size_ * kRhsPerTeam),
                       program_.group);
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
