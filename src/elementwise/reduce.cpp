#include "elementwise/reduce.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "elementwise/reducer.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"

namespace clstats {
namespace {

constexpr Size kMaxLines = kMiB;
constexpr Size kMaxReduced = 1024 * kMiB;  // Elements in one launch.

// Blocks of x that leave room for their states and results. Deferring x does not change them, and
// so neither the order of a sum.
BlockShape reduction_blocks(const Matrix& x, DType type, Margin margin) {
  Context& context = x.context();
  const bool in_place = is_resident(x) && x.type() <= type;
  BlockShape shape = block_shape(context, x.rows(), x.cols(), in_place ? 0 : 2 * size_of(type));
  Size& lines = margin == Margin::Rows ? shape.rows : shape.cols;
  Size& length = margin == Margin::Rows ? shape.cols : shape.rows;
  lines = std::min(lines, kMaxLines);
  if (lines > kKiB) lines = block_shape(context, lines, 1, 3 * kStateBytes).rows;
  length = std::min(length, kMaxReduced / lines);
  return shape;
}

bool is_whole_triangle(const Matrix& x) { return x.is_triangle() && x.is_whole() && x.rows() > 0; }

void reduce_lines(const Matrix& x, const Reduction& reduction, Margin margin, const Matrix* weights,
                  const Matrix& out) {
  if (is_whole_triangle(x)) return reduce_triangle(x, reduction, weights, out);
  const bool by_row = margin == Margin::Rows;
  const Size length = by_row ? x.cols() : x.rows();
  const BlockShape shape = reduction_blocks(x, reduction.reduced, margin);
  const Size max_length = by_row ? shape.cols : shape.rows;
  const Reducer reducer(reduced_expression(x, reduction, shape.rows * shape.cols), reduction);

  for_each_block(out.rows(), 1, {by_row ? shape.rows : shape.cols, 1}, [&](Range lines, Range one) {
    const Buffer carry =
        x.context().pool().acquire(length > max_length ? lines.size() * kStateBytes : 0);
    write_block(out, lines, one, false, [&](const Matrix& to) {
      Size first = 0;
      do {
        if (first > 0) client().check_interrupt();
        const Range along = part(first, max_length, length);
        Lines block{reducer.source().stage(by_row ? lines : along, by_row ? along : lines),
                    along.size(), lines.size(), !by_row};
        if (by_row) block.staged.transpose();
        if (weights != nullptr) block.weights = stage(*weights, along, one, reduction.reduced);
        reducer.run(block, {carry, first > 0, along.end == length ? &to : nullptr});
        first = along.end;
      } while (first < length);
    });
  });
  reducer.source().finish();
}

// Each element below the diagonal counts twice. The diagonal has index 0, and they follow.
void reduce_all_of_triangle(const Matrix& x, const Reduction& reduction, const Matrix& out) {
  const Size count = x.storage().count();
  const Size most = reduction_blocks(x.packed(), x.type(), Margin::Cols).rows;
  const Expression whole = reduced_expression(x, reduction, most);
  const Reducer reducer(whole.packed(), reduction);
  const Buffer carry = x.context().pool().acquire(kStateBytes);
  for_each_block(count, 1, {most, 1}, [&](Range run, Range one) {
    const Partials parts =
        reducer.partials({reducer.source().stage(run, one), run.size(), 1, true, run.begin + 1});
    reducer.combine(parts, {carry, run.begin > 0, nullptr});
    reducer.combine(parts, {carry, true, nullptr});
  });
  Lines diagonal{whole.on_diagonal().stage({0, 1}, {0, 1}), x.rows(), 1};
  for (LeafArguments& leaf : diagonal.staged.arguments.leaves) leaf.row_stride = 0;
  reducer.run(diagonal, {carry, count > 0, &out});
  whole.finish();
}

void reduce_all_of_dense(const Matrix& all, const Reduction& reduction, const Matrix& out) {
  const Matrix x = all.is_contiguous() || all.size() == 0 ? all.flattened() : all;
  const BlockShape shape = reduction_blocks(x, x.type(), Margin::Cols);
  Expression source = reduced_expression(all, reduction, shape.rows * shape.cols);
  const bool fused = source.length() > 0 && source.prepare_runs();
  if (!fused) source = {settle(x), x.type()};
  const Reducer reducer(source, reduction,
                        fused && !source.lies_flat() ? Traversal::Wrapped : Traversal::Lines);
  const Buffer carry = x.context().pool().acquire(kStateBytes);

  // An empty matrix is one empty block.
  for_each_block(std::max<Size>(1, x.rows()), x.cols(), shape, [&](Range rows, Range cols) {
    rows.end = std::min(rows.end, x.rows());
    Partials parts =
        reducer.partials({fused ? source.stage_run(rows) : source.stage(rows, cols), rows.size(),
                          cols.size(), true, rows.begin + cols.begin * x.rows(), all.rows()});
    parts.chunks *= std::exchange(parts.lines, 1);
    const bool last = rows.end == x.rows() && cols.end == x.cols();
    reducer.combine(parts, {carry, rows.begin + cols.begin > 0, last ? &out : nullptr});
  });
  source.finish();
}

// From 1, in the square, for such an index of reduce_all_of_triangle().
Size position_in_square(Size index, Size order) {
  if (index == 1) return 1;
  Size below = index - 1, col = 0;
  for (; below >= order - col; ++col) below -= order - col - 1;
  return col * order + col + below + 1;
}

}  // namespace

DType reduced_type(const Matrix& x, const std::string& name) {
  if (name == "min" || name == "max") return promote(x.type(), DType::Integer);
  return x.context().real_for(x.type());
}

Matrix reduce(const Matrix& x, const std::string& name, Margin margin, bool na_rm) {
  const DType type = reduced_type(x, name);
  Matrix out = Matrix::allocate(x.kind().of(type), margin == Margin::Rows ? x.rows() : x.cols(), 1);
  reduce_lines(x, {name, x.type(), type, na_rm}, margin, nullptr, out);
  return out;
}

void weighted_sums(const Matrix& x, Margin margin, const Matrix& weights, const Matrix& out) {
  const Matrix column = settle(weights).flattened();
  reduce_lines(x, {"dot", out.type(), out.type(), false}, margin, &column, out);
}

double reduce_all(const Matrix& x, const std::string& name, bool na_rm) {
  Context& context = x.context();
  const bool locates = name.rfind("which", 0) == 0;
  const bool counts = locates || (name == "sum" && x.type() < DType::Float);
  const DType type = reduced_type(x, name);
  const Reduction reduction{name, x.type(), counts ? std::nullopt : std::optional(type), na_rm};
  const Matrix result = Matrix::allocate({&context, Place::Device, DType::Integer}, 2, 1);
  (is_whole_triangle(x) ? reduce_all_of_triangle : reduce_all_of_dense)(x, reduction, result);

  Size whole = 0;
  double value = 0;
  char* into = reinterpret_cast<char*>(&value);
  context.read(result.buffer(), &whole, counts ? Size{sizeof whole} : size_of(type));
  if (!counts) {
    convert(type, reinterpret_cast<const char*>(&whole), DType::Double, into, 1);
  } else if (whole == std::numeric_limits<Size>::min()) {
    put_missing(DType::Double, into);
  } else {
    value = static_cast<double>(
        locates && is_whole_triangle(x) ? position_in_square(whole, x.rows()) : whole);
  }
  return value;
}

}  // namespace clstats
