#include "elementwise/transpose.h"

#include <algorithm>
#include <cmath>

#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "matrix/pipeline.h"

namespace clstats {
namespace {

void transpose_resident(const Matrix& x, const Matrix& out) {
  const auto side_for = [&x](Size group) {
    return std::min<Size>(group, x.context().device().local_memory >= 48 * kKiB ? 64 : 32);
  };
  const FittedProgram program = x.context().fit_groups(256, [&](Size group) {
    return ProgramSpec()
        .add("elementwise/transpose")
        .define_bits("WORD", x.type())
        .define("TILE", side_for(group));
  });
  const Size side = side_for(program.group);
  program.kernel("transpose")
      .bind(x.buffer(), x.offset(), x.leading_dim(), x.rows(), x.cols(), out.buffer(), out.offset(),
            out.leading_dim())
      .run_paced(ceil_div(x.rows(), side) * ceil_div(x.cols(), side), program.group, 1);
}

}  // namespace

Matrix transpose(const Matrix& x) {
  if (is_lazy(x)) return x.storage().deferred->transpose(x);
  settle(x);
  if (x.is_triangle() && x.is_whole()) return clone(x, x.kind());
  if (x.rows() == 1 || x.cols() == 1) return copy_as(x.transposed(), x.kind());

  Matrix out = Matrix::allocate(x.kind(), x.cols(), x.rows());
  BlockShape shape =
      block_shape(x.context(), x.rows(), x.cols(), is_resident(x) ? 0 : 2 * size_of(x.type()));
  // Blocks near to square keep the runs in both matrices long.
  const auto side = static_cast<Size>(std::sqrt(shape.rows * shape.cols));
  if (shape.cols < std::min(side, x.cols())) {
    shape = {shape.rows * shape.cols / std::min(side, x.cols()), std::min(side, x.cols())};
  }
  for_each_block(x.rows(), x.cols(), shape, [&](Range rows, Range cols) {
    const Matrix block = stage(x, rows, cols);
    write_block(out, cols, rows, false, [&](const Matrix& to) { transpose_resident(block, to); });
  });
  return out;
}

}  // namespace clstats
