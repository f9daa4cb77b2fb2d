#include "elementwise/kronecker.h"

#include "matrix/pipeline.h"

namespace clstats {
namespace {

// Where the products of these parts of x and y lie, along a margin on which y has this extent.
// Either y's part is all of it, or x's is a single element.
Range product_range(Range x, Range y, Size extent) {
  return {x.begin * extent + y.begin, (x.end - 1) * extent + y.end};
}

}  // namespace

Matrix kronecker(const Matrix& x, const Matrix& y, Kind kind) {
  Context& context = *kind.context;
  context.require_same(x.context());
  context.require_same(y.context());
  Matrix out = Matrix::allocate(kind, x.rows() * y.rows(), x.cols() * y.cols());
  if (out.size() == 0) return out;

  const Size bytes = size_of(kind.type);
  const BlockShape y_shape = block_shape(context, y.rows(), y.cols(), 3 * bytes);
  const bool whole_y = y_shape.rows >= y.rows() && y_shape.cols >= y.cols();
  const BlockShape x_shape =
      whole_y ? block_shape(context, x.rows(), x.cols(), (y.size() + 1) * bytes) : BlockShape{1, 1};
  const ProgramSpec spec = ProgramSpec().add("elementwise/kronecker").define("REAL", kind.type);
  for_each_block(y.rows(), y.cols(), y_shape, [&](Range y_rows, Range y_cols) {
    const Matrix b = stage(y, y_rows, y_cols, kind.type);
    for_each_block(x.rows(), x.cols(), x_shape, [&](Range x_rows, Range x_cols) {
      const Matrix a = stage(x, x_rows, x_cols, kind.type);
      const Range rows = product_range(x_rows, y_rows, y.rows());
      const Range cols = product_range(x_cols, y_cols, y.cols());
      write_block(out, rows, cols, false, [&](const Matrix& to) {
        context.kernel(spec, "kronecker")
            .bind(a.buffer(), a.offset(), a.leading_dim(), b.buffer(), b.offset(), b.leading_dim(),
                  b.rows(), b.cols(), to.buffer(), to.offset(), to.leading_dim(), to.rows())
            .launch_over(to.size());
      });
    });
  });
  return out;
}

}  // namespace clstats
