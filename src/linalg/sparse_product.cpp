// A panel of the dense factor's columns stays on the device while the sparse rows pass by. A row's
// sum does not depend on the panels or on the other rows. Only if a single column does not fit is
// the inner dimension cut as well.
#include "linalg/sparse_product.h"

#include <algorithm>

#include "elementwise/transpose.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/sparse.h"

namespace clstats {
namespace {

constexpr Size kSegmentEntries = 256;  // As in sparse.cl.
constexpr Size kMostPanelBytes = 1024 * kMiB;

// The columns of a block of the dense factor, as the rows of a contiguous device matrix.
Matrix stage_panel(const GemmOperand& block, DType type) {
  const Matrix staged = stage(block.x, {0, block.x.rows()}, {0, block.x.cols()}, type);
  if (!block.transposed) return transpose(staged);
  return staged.offset() == 0 && staged.is_contiguous() ? staged : copy_as(staged, staged.kind());
}

// The most rows from `top` on that take at most `budget` bytes, and at least one.
Range rows_within(const Sparse& a, Size top, Size slot_bytes, Size entry_bytes, Size budget) {
  const Compressed& lines = a.rows();
  Size end = top + 1;
  for (Size beyond = lines.lines() + 1; beyond - end > 1;) {
    const Size middle = (end + beyond) / 2, entries = lines.entries_of({top, middle}).size();
    const Size slots = middle - top + entries / kSegmentEntries;
    (slots * slot_bytes + entries * entry_bytes <= budget ? end : beyond) = middle;
  }
  return {top, end};
}

// `out` is on the device, and has these rows of the product.
void multiply_rows(const Sparse& a, Range rows, const Matrix& panel, const GemmOperand& out,
                   bool accumulates, ProgressShare share) {
  Context& context = panel.context();
  const Compressed& lines = a.nearest_rows();
  const Range entries = a.rows().entries_of(rows);
  const Matrix starts = stage_part(lines.starts, {rows.begin, rows.end + 1}, DType::Integer);
  const Matrix indices = stage_part(lines.indices, entries, DType::Integer);
  const Matrix values = stage_part(lines.values, entries, panel.type());
  const Size width = panel.rows(), slots = rows.size() + entries.size() / kSegmentEntries;
  const Matrix sums = Matrix::allocate(panel.kind(), width, slots);

  const ProgramSpec spec = ProgramSpec().add("matrix/sparse").define("REAL", panel.type());
  Kernel& kernel = context.kernel(spec, "sum_segments");
  const Size group = kernel.fit_group(256);
  kernel
      .bind(starts.buffer(), starts.offset(), indices.buffer(), values.buffer(), values.offset(),
            entries.begin, rows.size(), panel.buffer(), width, sums.buffer())
      .run_paced(ceil_div(sums.size(), group), group,
                 16 + static_cast<double>(entries.size()) / static_cast<double>(slots),
                 [share](double done) { client().report_progress(share.at(done)); });
  const Size ld = out.x.leading_dim();
  context.kernel(spec, "add_segments")
      .bind(starts.buffer(), starts.offset(), entries.begin, sums.buffer(), width, out.x.buffer(),
            out.x.offset(), out.transposed ? ld : 1, out.transposed ? 1 : ld, accumulates)
      .launch_over(rows.size() * width);
}

// `c` has the panel's columns of the product.
void multiply_panel(const Sparse& a, const Matrix& panel, const GemmOperand& c, bool accumulates,
                    ProgressShare share) {
  Pool& pool = panel.context().pool();
  const Size size = size_of(panel.type());
  const Size slot_bytes = 4 + panel.rows() * size * (c.x.on_device() ? 1 : 3);
  const Matrix& values = a.nearest_rows().values;
  const Size entry_bytes = values.on_device() && values.type() == panel.type() ? 0 : 4 + size;
  const Size budget = std::min({kMostPanelBytes, pool.most_in_one(), pool.room(0) * 3 / 4});
  for (Size top = 0; top < c.rows();) {
    const Range rows = rows_within(a, top, slot_bytes, entry_bytes, budget);
    const Matrix block = c.block(rows, {0, c.cols()}).x;
    write_block(block, {0, block.rows()}, {0, block.cols()}, accumulates, [&](const Matrix& out) {
      multiply_rows(a, rows, panel, {out, c.transposed}, accumulates, share.of(rows, c.rows()));
    });
    top = rows.end;
  }
}

void multiply_sparse(const GemmOperand& sparse, const GemmOperand& b, const GemmOperand& c) {
  const Sparse& given = *Sparse::of(sparse.x);
  Sparse a = sparse.transposed ? given.flipped() : given;
  settle(b.x);
  const DType type = c.x.type();
  // A panel is there twice while it is transposed, and a row may be as long as a column of it.
  const auto panels = [&] {
    return block_shape(b.x.context(), b.rows(), b.cols(), 4 * size_of(type));
  };
  if (panels().rows == b.rows() && panels().cols < b.cols()) a = a.holding_rows(type);
  for_each_block(b.rows(), b.cols(), panels(), [&](Range depth, Range cols) {
    multiply_panel(a.with_cols({depth, {}}), stage_panel(b.block(depth, cols), type),
                   c.block({0, c.rows()}, cols), depth.begin > 0,
                   ProgressShare{}.of(cols, b.cols()).of(depth, b.rows()));
  });
}

}  // namespace

Matrix sparse_product(const GemmOperand& a, const GemmOperand& b, DType type) {
  Context& context = a.x.context();
  context.require_same(b.x.context());
  const Kind kind{&context, a.x.on_device() || b.x.on_device() ? Place::Device : Place::Host,
                  context.real_for(type)};
  Matrix c = Matrix::allocate(kind, a.rows(), b.cols());
  if (c.size() == 0) return c;
  if (a.cols() == 0) {
    fill(c, Element{kind.type}.bytes.data());
  } else if (Sparse::of(a.x) != nullptr) {
    multiply_sparse(a, b, {c});
  } else {
    multiply_sparse(b.flipped(), a.flipped(), {c, true});
  }
  return c;
}

}  // namespace clstats
