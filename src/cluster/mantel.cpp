#include "cluster/mantel.h"

#include "matrix/pipeline.h"
#include "tile/loop.h"

namespace clstats {
namespace {

// A CPU is quickest with a work-item for each sum.
Size mantel_group(const Device& device) {
  const bool alone =
      device.kind == "cpu" && !device.quirks.cuts_long_loops && client().string("form").empty();
  return alone ? 1 : 256;
}

// Blocks of whole columns that take `bytes` for an element, and leave as much room again.
template <typename Visit>
void for_whole_columns(const Matrix& x, Size bytes, const Visit& visit) {
  const Size cols = block_shape(x.context(), x.rows(), x.cols(), bytes).cols;
  for_each_block(1, x.cols(), {1, cols}, [&](Range /*one*/, Range part) { visit(part); });
}

template <typename Visit>
void for_staged_columns(const Matrix& x, const Visit& visit) {
  for_whole_columns(x, is_resident(x) ? 0 : size_of(x.type()), [&](Range cols) {
    visit(stage(x, {0, x.rows()}, cols), cols);
  });
}

}  // namespace

Matrix permuted_products(const Matrix& x, const Matrix& y, const Matrix& forward,
                         const Matrix& inverse) {
  Context& context = x.context();
  const Size n = x.rows();
  const FittedProgram program = context.fit_groups(
      mantel_group(context.device()), ProgramSpec().add("cluster/mantel").define("REAL", x.type()));
  Matrix out = Matrix::allocate(x.kind(), n, forward.cols());
  for_whole_columns(out, 2 * size_of(DType::Integer) + size_of(x.type()), [&](Range some) {
    const Matrix to = stage(forward, {0, n}, some), from = stage(inverse, {0, n}, some);
    write_block(out, {0, n}, some, false, [&](const Matrix& sums) {
      for_staged_columns(y, [&](const Matrix& right, Range y_cols) {
        for_staged_columns(x, [&](const Matrix& left, Range x_cols) {
          const ProgressShare share =
              ProgressShare{}.of(some, out.cols()).of(y_cols, n).of(x_cols, n);
          program.kernel("permuted_products")
              .bind(left.buffer(), left.offset(), left.leading_dim(), x_cols.begin, right.buffer(),
                    right.offset(), right.leading_dim(), y_cols.begin, y_cols.end, to.buffer(),
                    to.offset(), from.buffer(), from.offset(), n, some.size(), sums.buffer(),
                    sums.offset())
              .run_paced(x_cols.size() * some.size(), program.group, static_cast<double>(n),
                         [&](double done) { client().report_progress(share.at(done)); });
        });
      });
    });
  });
  return out;
}

}  // namespace clstats
