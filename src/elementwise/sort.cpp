#include "elementwise/sort.h"

#include "elementwise/lines.h"
#include "elementwise/sort_keys.h"
#include "matrix/pipeline.h"

namespace clstats {
namespace {

// The most that any operation here holds for a column: three copies of it, and three of integers or
// one each of integers and doubles.
Size column_bytes(Size length, DType type) {
  return length * (3 * size_of(type) + 12) + radix_sort_bytes(length, type, true);
}

// Visits batches of columns, each contiguous on the device.
void for_each_staged(const Matrix& x, FunctionRef<void(const Matrix&, Range)> visit) {
  for_each_batch(x, column_bytes(x.rows(), x.type()), [&](Range cols) {
    visit(stage_lines(x, {0, x.rows()}, cols), cols);
  });
}

// Sorts the positions `so_far`, if there are any, by a further key.
void order_by(const SortKey& key, Range cols, const std::optional<Matrix>& so_far,
              const Matrix& out) {
  Matrix values = stage_lines(key.values, {0, out.rows()}, cols);
  if (so_far) {
    const Matrix taken = allocate_tagged(values, false).values;
    take_from_columns(values, *so_far, taken);
    values = taken;
  }
  radix_sort({values, so_far}, key.ordering, {allocate_tagged(values, false).values, out});
}

}  // namespace

bool can_sort_columns(const Matrix& x) {
  const Size bytes = column_bytes(x.rows(), x.type());
  return x.rows() <= kMostInBlock &&
         x.rows() * Size{sizeof(double)} <= x.context().device().max_buffer &&
         x.context().pool().room(bytes) >= bytes;
}

Matrix sort_columns(const Matrix& x, Ordering ordering, Place place) {
  Matrix out = Matrix::allocate(x.kind().at(place), x.rows(), x.cols());
  for_each_staged(x, [&](const Matrix& batch, Range cols) {
    write_block(out, {0, x.rows()}, cols, false, [&](const Matrix& to) {
      radix_sort({batch, {}}, ordering, {to, {}});
    });
  });
  return out;
}

// The last key goes first, since each sort is stable.
Matrix order_columns(const std::vector<SortKey>& keys, Place place) {
  const Matrix& x = keys.front().values;
  DType widest = x.type();
  for (const SortKey& key : keys) {
    x.context().require_same(key.values.context());
    widest = promote(widest, key.values.type());
  }
  Matrix out = Matrix::allocate({&x.context(), place, DType::Integer}, x.rows(), x.cols());
  for_each_batch(x, column_bytes(x.rows(), widest), [&](Range cols) {
    std::optional<Matrix> so_far;
    for (auto key = keys.rbegin(); key + 1 != keys.rend(); ++key) {
      const Matrix next = Matrix::allocate(out.kind().at(Place::Device), x.rows(), cols.size());
      order_by(*key, cols, so_far, next);
      so_far = next;
    }
    write_block(out, {0, x.rows()}, cols, false,
                [&](const Matrix& to) { order_by(keys.front(), cols, so_far, to); });
  });
  return out;
}

Matrix rank_columns(const Matrix& x, Ties ties, bool missing_first, bool keeps_missing, Kind kind) {
  Matrix out = Matrix::allocate(kind, x.rows(), x.cols());
  const ProgramSpec spec = keyed_program(x.type(), "elementwise/sort/ranks")
                               .define("GROUP", Size{1})
                               .define("OUT", kind.type);
  for_each_staged(x, [&](const Matrix& batch, Range cols) {
    const Matrix order = Matrix::allocate(batch.kind().of(DType::Integer), x.rows(), cols.size());
    const Matrix sorted = allocate_tagged(batch, false).values;
    radix_sort({batch, {}}, {false, missing_first}, {sorted, order});
    write_block(out, {0, x.rows()}, cols, false, [&](const Matrix& to) {
      x.context()
          .kernel(spec, "ranks")
          .bind(sorted.buffer(), order.buffer(), x.rows(), static_cast<Size>(ties), keeps_missing,
                to.buffer(), to.offset())
          .launch_over(to.size());
    });
  });
  return out;
}

Matrix order_statistics(const Matrix& x, const Matrix& positions) {
  Matrix out = Matrix::allocate(x.kind().at(Place::Host), positions.rows(), x.cols());
  if (out.size() == 0) return out;
  const Size bytes = column_bytes(x.rows(), x.type()) + out.rows() * (size_of(x.type()) + 4);
  for_each_batch(x, bytes, [&](Range cols) {
    const Matrix batch = stage_lines(x, {0, x.rows()}, cols);
    const Tagged sorted = allocate_tagged(batch, false);
    radix_sort({batch, {}}, {}, sorted);
    const Range rows{0, out.rows()};
    const Matrix wanted = stage_lines(positions, rows, positions.cols() > 1 ? cols : Range{0, 1});
    write_block(out, rows, cols, false,
                [&](const Matrix& to) { take_from_columns(sorted.values, wanted, to); });
  });
  return out;
}

void take_from_columns(const Matrix& x, const Matrix& positions, const Matrix& out) {
  x.context()
      .kernel(ProgramSpec().add("elementwise/sort/take").define_bits("WORD", x.type()), "take")
      .bind(x.buffer(), x.offset(), x.rows(), positions.buffer(), positions.offset(),
            positions.cols() > 1 ? positions.rows() : Size{0}, out.rows(), out.buffer(),
            out.offset())
      .launch_over(out.size());
}

}  // namespace clstats
