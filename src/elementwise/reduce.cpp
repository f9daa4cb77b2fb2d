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
DType reduced_type(const Matrix& x, const std::string& name) {
  if (name == "min" || name == "max") return promote(x.type(), DType::Integer);
  return x.context().real_for(x.type());
}

// Blocks of x that leave room for their states and results.
BlockShape reduction_blocks(const Matrix& x, DType type, Margin margin) {
  Context& context = x.context();
  const bool in_place = is_resident(x) && x.type() == type;
  BlockShape shape = block_shape(context, x.rows(), x.cols(), in_place ? 0 : 2 * size_of(type));
  Size& lines = margin == Margin::Rows ? shape.rows : shape.cols;
  Size& length = margin == Margin::Rows ? shape.cols : shape.rows;
  lines = std::min(lines, kMaxLines);
  if (lines > kKiB) lines = block_shape(context, lines, 1, 3 * kStateBytes).rows;
  length = std::min(length, kMaxReduced / lines);
  return shape;
}

Matrix reduce_lines(const Matrix& x, const Reducer& reducer, DType type, Margin margin,
                    const Matrix* weights, Kind kind) {
  const bool by_row = margin == Margin::Rows;
  const Size length = by_row ? x.cols() : x.rows();
  Matrix out = Matrix::allocate(kind, by_row ? x.rows() : x.cols(), 1);
  const BlockShape shape = reduction_blocks(x, type, margin);
  const Size max_length = by_row ? shape.cols : shape.rows;

  for_each_block(out.rows(), 1, {by_row ? shape.rows : shape.cols, 1}, [&](Range lines, Range one) {
    const Buffer carry =
        x.context().pool().acquire(length > max_length ? lines.size() * kStateBytes : 0);
    write_block(out, lines, one, false, [&](const Matrix& to) {
      Size first = 0;
      do {
        if (first > 0) client().check_interrupt();
        const Range along = part(first, max_length, length);
        const Matrix block = stage(x, by_row ? lines : along, by_row ? along : lines, type);
        std::optional<Matrix> factors;
        if (weights != nullptr) factors = stage(*weights, along, one, type);
        reducer.combine(reducer.partials(block, margin, factors ? &*factors : nullptr), carry,
                        first > 0, along.end == length ? to.buffer() : Buffer(), to.offset());
        first = along.end;
      } while (first < length);
    });
  });
  return out;
}

}  // namespace

Matrix reduce(const Matrix& x, const std::string& name, Margin margin, bool na_rm) {
  const DType out = reduced_type(x, name);
  const Reducer reducer(x.context(), name, x.type(), out, na_rm);
  return reduce_lines(x, reducer, x.type(), margin, nullptr, x.kind().of(out));
}

Matrix weighted_sums(const Matrix& x, Margin margin, const Matrix& weights, Kind kind) {
  const Matrix column = weights.flattened();
  const Reducer reducer(x.context(), "dot", kind.type, kind.type, false);
  return reduce_lines(x, reducer, kind.type, margin, &column, kind);
}

double reduce_all(const Matrix& all, const std::string& name, bool na_rm) {
  const Matrix x = all.is_contiguous() || all.size() == 0 ? all.flattened() : all;
  Context& context = x.context();
  const bool counts = name.rfind("which", 0) == 0 || (name == "sum" && x.type() < DType::Float);
  const DType type = reduced_type(x, name);
  const Reducer reducer(context, name, x.type(), counts ? std::nullopt : std::optional(type),
                        na_rm);
  const Buffer carry = context.pool().acquire(kStateBytes);
  const Buffer result = context.pool().acquire(sizeof(double));

  // An empty matrix is one empty block.
  const BlockShape shape = reduction_blocks(x, x.type(), Margin::Cols);
  for_each_block(std::max<Size>(1, x.rows()), x.cols(), shape, [&](Range rows, Range cols) {
    rows.end = std::min(rows.end, x.rows());
    Partials parts = reducer.partials(stage(x, rows, cols), Margin::Cols, nullptr,
                                      rows.begin + cols.begin * x.rows(), x.rows());
    parts.chunks *= std::exchange(parts.lines, 1);
    const bool last = rows.end == x.rows() && cols.end == x.cols();
    reducer.combine(parts, carry, rows.begin + cols.begin > 0, last ? result : Buffer(), 0);
  });

  Size whole = 0;
  double value = 0;
  char* into = reinterpret_cast<char*>(&value);
  context.read(result, &whole, counts ? Size{sizeof whole} : size_of(type));
  if (!counts) {
    convert(type, reinterpret_cast<const char*>(&whole), DType::Double, into, 1);
  } else if (whole == std::numeric_limits<Size>::min()) {
    put_missing(DType::Double, into);
  } else {
    value = static_cast<double>(whole);
  }
  return value;
}

}  // namespace clstats
