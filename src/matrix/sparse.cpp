#include "matrix/sparse.h"

#include <algorithm>

#include "matrix/copy.h"
#include "matrix/lazy_select.h"
#include "matrix/pipeline.h"

namespace clstats {
namespace {

constexpr Size kEntryBytes = 12;
constexpr Size kMostStagedEntries = 16 * kMiB;
constexpr Size kFewestStagedEntries = 64;

}  // namespace

Sparse::Sparse(Compressed lines, bool are_columns)
    : sides_(std::make_shared<Sides>(Sides{std::move(lines), std::nullopt})),
      row_side_(are_columns ? 1 : 0) {}

const Sparse* Sparse::of(const Matrix& x) {
  return x.is_whole() ? dynamic_cast<const Sparse*>(x.storage().deferred.get()) : nullptr;
}

Matrix Sparse::result(DType type) const {
  return defer(given().values.kind().of(type), count_rows(), flipped().count_rows(), Layout::Dense,
               std::make_shared<Sparse>(*this));
}

const Compressed& Sparse::rows() const {
  std::optional<Compressed>& side = (*sides_)[row_side_];
  if (!side) side = crossing_lines(given());
  return *side;
}

Sparse Sparse::flipped() const {
  Sparse other = *this;
  other.row_side_ = 1 - row_side_;
  return other;
}

Sparse Sparse::with_rows(const Index& index) const {
  if (index.list.empty() && index.range == Range{0, count_rows()}) return *this;
  return {chosen_lines(rows(), index), false};
}

Sparse Sparse::holding_rows(DType type) const {
  if (held_[row_side_]) return *this;
  const Compressed& lines = rows();
  const Kind whole = lines.starts.kind().at(Place::Device);
  const Size bytes = lines.entries() * (4 + size_of(type)) + 4 * lines.lines();
  Pool& pool = whole.context->pool();
  if (3 * bytes > pool.room(3 * bytes) || bytes > pool.most_in_one()) return *this;
  Sparse held = *this;
  held.held_[row_side_] = {copy_as(lines.starts, whole), copy_as(lines.indices, whole),
                           copy_as(lines.values, whole.of(type)), lines.length};
  return held;
}

Matrix Sparse::compute(const Matrix& x) const {
  Matrix out = Matrix::allocate(x.kind(), x.rows(), x.cols(), Layout::Dense, kSparseAdvice);
  gather_lazy(x, everything(x), out);
  return out;
}

std::vector<Matrix> Sparse::inputs() const {
  return {given().starts, given().indices, given().values};
}

Matrix Sparse::select(const Matrix& x, const Selection& selection) const {
  const Index &down = selection.rows, &across = selection.cols;
  const Range rows{0, down.size()}, cols{0, across.size()};
  if (!across.list.empty()) return with_rows(down).with_cols(across).expand(rows, cols, x.type());
  if (!down.list.empty()) return with_rows(down).expand(rows, across.range, x.type());
  return expand(down.range, across.range, x.type());
}

Matrix Sparse::expand(Range rows, Range cols, DType type) const {
  const Compressed& lines = nearest_rows();
  Context& context = lines.values.context();
  Matrix out = Matrix::allocate({&context, Place::Device, type}, rows.size(), cols.size());
  if (out.size() == 0) return out;
  fill(out, Element{type}.bytes.data());
  const Range all = this->rows().entries_of(rows);
  const Matrix starts = stage_part(lines.starts, rows, DType::Integer);
  const Size most = most_staged_entries(lines);
  for (Size first = all.begin; first < all.end; first += most) {
    const Range some = part(first, most, all.end);
    const Matrix indices = stage_part(lines.indices, some, DType::Integer);
    const Matrix values = stage_part(lines.values, some, type);
    context.kernel(ProgramSpec().add("matrix/sparse").define("REAL", type), "expand_rows")
        .bind(starts.buffer(), starts.offset(), indices.buffer(), values.buffer(), values.offset(),
              first, out.buffer(), rows.size(), cols.begin, cols.size())
        .launch_over(some.size());
  }
  return out;
}

Matrix stage_part(const Matrix& part, Range elements, DType type) {
  return stage(part, elements, {0, 1}, type);
}

Size most_staged_entries(const Compressed& lines) {
  if (lines.values.on_device()) return lines.entries();
  Pool& pool = lines.values.context().pool();
  const Size wanted = std::min(lines.entries(), kMostStagedEntries);
  const Size bytes = std::min(pool.room(2 * wanted * kEntryBytes) / 2, pool.most_in_one());
  return std::max(kFewestStagedEntries, std::min(wanted, bytes / kEntryBytes));
}

Matrix with_rows_held(const Matrix& x) {
  const Sparse* sparse = Sparse::of(x);
  return sparse == nullptr ? x : sparse->holding_rows(x.type()).result(x.type());
}

}  // namespace clstats
