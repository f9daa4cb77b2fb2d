#include "pairwise/lazy.h"

#include <map>

#include "elementwise/sparse_steps.h"
#include "matrix/copy.h"
#include "pairwise/store.h"

namespace clstats {
namespace {

// Sparse data never change.
Matrix kept_rows(const Matrix& x) { return is_lazy(x) ? share_lazy(x) : copy_as(x, x.kind()); }

// A row is at distance 0 from itself, whatever it holds.
void clear_diagonal(const Matrix& block, const Selection& selection) {
  const Index &rows = selection.rows, &cols = selection.cols;
  std::multimap<Size, Size> listed;
  for (std::size_t j = 0; j < cols.list.size(); ++j) listed.emplace(cols.list[j], j);
  Selection diagonal{{}, {{0, 1}, {}}};
  for (Size i = 0; i < rows.size(); ++i) {
    if (cols.list.empty() && rows[i] >= cols.range.begin && rows[i] < cols.range.end)
      diagonal.rows.list.push_back(i + (rows[i] - cols.range.begin) * rows.size());
    for (auto [at, end] = listed.equal_range(rows[i]); rows[i] >= 0 && at != end; ++at)
      diagonal.rows.list.push_back(i + at->second * rows.size());
  }
  if (diagonal.rows.list.empty()) return;
  const Matrix zero = Matrix::allocate(block.kind().at(Place::Host), 1, 1);
  fill(zero, Element{block.type()}.bytes.data());
  assign(block.flattened(), diagonal, zero, block.type());
}

}  // namespace

Matrix chosen_rows(const Matrix& data, const Index& index) {
  const Range all{0, data.cols()};
  if (index.list.empty()) return data.block(index.range, all);
  return is_lazy(data) ? sparse_rows(data, index) : gather(data, {index, {all, {}}}, data.type());
}

Matrix LazyDistances::result() const {
  Matrix out = defer(distance_kind(row_data(), col_data()), row_data().rows(), col_data().rows(),
                     y_ ? Layout::Dense : Layout::Triangle, std::make_shared<LazyDistances>(*this));
  out.storage().bounds = metric_.bounds();
  return out;
}

Matrix LazyDistances::submatrix(const Index& rows, const Index* cols) const {
  LazyDistances some = *this;
  some.x_ = chosen_rows(x_, rows);
  if (cols != nullptr) some.y_ = chosen_rows(x_, *cols);
  return some.result();
}

PairwisePlan LazyDistances::plan() const {
  const bool exchanges = transposed_ && metric_.formula;
  return plan_distances(exchanges ? function_metric(metric_.formula->exchanged()) : metric_, p_,
                        y_.value_or(x_), distance_type(row_data(), col_data()));
}

PairwiseDriver LazyDistances::driver(const Matrix& rows, const Matrix* cols,
                                     PairwisePlan plan) const {
  return {rows, cols, std::move(plan), y_ ? &*y_ : &x_};
}

Matrix LazyDistances::compute(const Matrix& x) const {
  Matrix out = Matrix::allocate(x.kind(), x.rows(), x.cols(), x.storage().layout, kLazyAdvice);
  if (out.storage().count() > 0)
    store_distances(out, driver(row_data(), y_ ? &col_data() : nullptr, plan()));
  return out;
}

std::vector<Matrix> LazyDistances::inputs() const {
  return y_ ? std::vector{x_, *y_} : std::vector{x_};
}

Matrix LazyDistances::select(const Matrix& x, const Selection& selection) const {
  Matrix out =
      Matrix::allocate(x.kind().at(Place::Device), selection.rows.size(), selection.cols.size());
  if (out.size() == 0) return out;
  const Matrix cols = chosen_rows(col_data(), selection.cols);
  store_distances(out, driver(chosen_rows(row_data(), selection.rows), &cols, plan()));
  if (!y_) clear_diagonal(out, selection);
  return out;
}

Matrix LazyDistances::transpose(const Matrix& x) const {
  return y_ ? LazyDistances(x_, y_, metric_, p_, !transposed_).result() : share_lazy(x);
}

Matrix lazy_distances(const Matrix& x, const Matrix* y, const Metric& metric, double p) {
  std::optional<Matrix> other;
  if (y != nullptr) other = kept_rows(*y);
  return LazyDistances(kept_rows(x), other, metric, p, false).result();
}

}  // namespace clstats
