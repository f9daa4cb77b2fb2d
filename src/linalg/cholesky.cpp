#include "linalg/cholesky.h"

#include <vector>

#include "linalg/strided_view.h"
#include "linalg/trsm.h"
#include "linalg/utils.h"

namespace clstats {
namespace {

// Factors these columns, from the diagonal down.
void cholesky_columns(const TriangularSolver& solver, const FittedProgram& program, const Matrix& a,
                      Range cols, const Buffer& info) {
  const Size block = diagonal_block_size(a, program.group);
  while (cols.size() > block) {
    const Range left{cols.begin, cols.begin + split_point(cols.size(), block, 2 * kOuterBlock)};
    const Range below{left.end, a.rows()};
    cols.begin = left.end;
    cholesky_columns(solver, program, a, left, info);
    gemm_resident({a.block(below, left)}, {a.block(cols, left), true}, a.block(below, cols), -1, 1,
                  Part::Lower);
    if (left.size() == 2 * kOuterBlock) checkpoint(a.context(), left.end, a.cols());
  }
  bind_views(program.kernel("cholesky_block"), StridedView(a).block(cols, cols), cols.size(),
             cols.begin, info)
      .launch_groups(1, program.group);
  solver.solve({{a.block(cols, cols)}, true}, {a.block({cols.end, a.rows()}, cols), true});
}

}  // namespace

Size cholesky(const Matrix& a) {
  if (a.size() == 0) return 0;
  std::vector<cl_uint> minor_order(1);
  const Buffer info = a.context().upload(minor_order);
  cholesky_columns(TriangularSolver(a), diagonal_block_program(a, "linalg/cholesky"), a,
                   {0, a.cols()}, info);
  a.context().read(info, minor_order.data(), sizeof(cl_uint));
  return minor_order.front();
}

}  // namespace clstats
