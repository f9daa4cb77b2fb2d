// The half of the pairwise driver that sizes the blocks and visits them. passes.cpp has the other.
#include "pairwise/driver.h"

#include <algorithm>

#include "matrix/pipeline.h"
#include "matrix/sparse.h"
#include "runtime/error.h"

namespace clstats {
namespace {

// Rows without columns are at distance NA, as rows with one missing column are.
Matrix with_a_column(const Matrix& x) {
  if (x.cols() > 0) return x;
  Matrix column = Matrix::allocate(x.kind(), x.rows(), 1);
  fill_missing(column);
  return column;
}

Buffer upload_captured(Context& context, const PairwisePlan& plan) {
  if (!plan.metric.formula || plan.metric.formula->captured().empty()) return nullptr;
  const std::vector<double>& values = plan.metric.formula->captured();
  if (plan.real == DType::Double) return context.upload(values);
  return context.upload(std::vector<float>(values.begin(), values.end()));
}

double count_pairs(Size x_rows, Size y_rows, bool triangle) {
  return static_cast<double>(x_rows) * static_cast<double>(y_rows) / (triangle ? 2 : 1);
}

}  // namespace

DType distance_type(const Matrix& x, const Matrix& y) {
  Context& context = x.context();
  context.require_same(y.context());
  if (x.cols() != y.cols()) throw Error(ErrorKind::Internal, "The columns do not match.");
  const DType type = promote(context.real_for(x.type()), context.real_for(y.type()));
  if (type == DType::Double) context.require_double();
  return type;
}

PairwiseDriver::PairwiseDriver(const Matrix& x, const Matrix* y, PairwisePlan plan,
                               const Matrix* planned_for)
    : x_(with_a_column(x)),
      y_(y == nullptr ? x_ : with_a_column(*y)),
      paired_with_itself_(y == nullptr),
      plan_(std::move(plan)),
      centre_(
          plan_.passes.front().transform == Transform::Centre
              ? find_centre(planned_for != nullptr ? with_a_column(*planned_for) : y_, plan_.real)
              : nullptr),
      captured_(upload_captured(x.context(), plan_)),
      x_packer_(x_, plan_.real, centre_),
      y_packer_(y_, plan_.real, centre_) {}

BlockRows PairwiseDriver::whole_cells(Size block_rows) const {
  return {std::min(block_rows, round_up(x_.rows(), kCell)),
          std::min(block_rows, round_up(y_.rows(), kCell)), is_sliced()};
}

// The epilogue's, with two packings of each side, a staged block, the cells, the carried states,
// and any split rows.
Footprint PairwiseDriver::footprint(const Epilogue& epilogue, Size block_rows) const {
  const BlockRows rows = whole_cells(block_rows);
  const Size longer = std::max(rows.x, rows.y);
  const Size depth = std::min(x_.cols(), plan_.slice);
  const Size element = size_of(DType::Double);
  Footprint all = epilogue.footprint(rows);
  const Size carry = rows.sliced ? rows.x * all.states_per_row * plan_.state_bytes() : 0;
  const Size row_values = depth + RowPacker::kStatistics + depth / RowPacker::kPartColumns;
  all.bytes += (2 * (rows.x + rows.y) + longer) * row_values * element +
               rows.x / kCell * (rows.y / kCell) * Size{sizeof(Cell)} + carry;
  all.largest_buffer = std::max(all.largest_buffer, longer * depth * element);
  for (const Pass& pass : plan_.passes) {
    if (pass.transform != Transform::ExpandLeft) continue;
    all.bytes +=
        (rows.x + rows.y) * (3 * depth + 1 + ceil_div(depth, 64)) * element + kCarriedProducts;
    all.largest_buffer = std::max(all.largest_buffer, longer * 3 * depth * element);
  }
  if (carry > context().device().max_buffer) all.largest_buffer = carry;
  if (plan_.passes.front().uses_products() && !narrow_rates(context().device()).empty()) {
    const Size moduli = plan_.passes.front().moduli;
    const Size split = std::max<Size>(1, moduli) * round_up(depth, Panels::kLineBytes);
    all.bytes += (rows.x + rows.y) * (split + RowScales::kBytes) + least_workspace(moduli);
    all.largest_buffer = std::max(all.largest_buffer, longer * std::max(split, RowScales::kBytes));
  }
  return all;
}

Size PairwiseDriver::choose_block_rows(const Epilogue& epilogue) const {
  const Footprint least = footprint(epilogue, kCell);
  const Size most_rows = is_sliced() ? least.most_sliced_rows : least.most_rows;
  const Size most_buffer = std::min(kMostBufferBytes, context().device().max_buffer);
  Size cells = ceil_div(std::min(std::max(x_.rows(), y_.rows()), most_rows), kCell);
  const auto needs = [&] { return footprint(epilogue, cells * kCell); };
  const auto wanted = [&] {
    return static_cast<Size>(static_cast<double>(needs().bytes) / needs().share);
  };
  while (cells > 1 && needs().largest_buffer > most_buffer) cells = cells * 3 / 4;
  const Size room = context().pool().room(wanted());
  while (cells > 1 && wanted() > room) cells = cells * 3 / 4;
  return cells * kCell;
}

// Each block of x meets all of y, so a y that leaves most of the memory free is sent only once.
void PairwiseDriver::keep_y_on_device() {
  const Size bytes = y_.size() * size_of(y_.type());
  const Size most =
      std::min({kMostBufferBytes, context().device().max_buffer, context().pool().room(0) / 3});
  if (!is_lazy(y_) && (y_.on_device() || bytes > most)) return;
  y_ = is_lazy(y_) ? with_rows_held(y_) : stage(y_, {0, y_.rows()}, {0, y_.cols()});
  if (paired_with_itself_) x_ = y_;
  x_packer_ = {x_, plan_.real, centre_};
  y_packer_ = {y_, plan_.real, centre_};
}

void PairwiseDriver::run(Epilogue& epilogue) {
  Size block_rows = choose_block_rows(epilogue);
  if (block_rows > kCell && block_rows < x_.rows()) {
    keep_y_on_device();
    block_rows = choose_block_rows(epilogue);
  }
  const BlockRows rows = whole_cells(block_rows);
  const Footprint needs = footprint(epilogue, block_rows);
  epilogue.prepare(rows, context().pool().room(0) - needs.bytes);
  listed_states_ = rows.x * needs.states_per_row;

  triangle_ = epilogue.is_lower_triangle();
  const double all_pairs = count_pairs(x_.rows(), y_.rows(), triangle_);
  for (Size top = 0; top < x_.rows(); top += block_rows) {
    x_block_ = part(top, block_rows, x_.rows());
    epilogue.begin_rows(x_block_);
    for (Size left = 0; left < (triangle_ ? x_block_.end : y_.rows()); left += block_rows) {
      y_block_ = part(left, block_rows, y_.rows());
      if (on_diagonal()) y_packer_.release();  // The other packs both sides there.
      block_share_.own =
          count_pairs(x_block_.size(), y_block_.size(), triangle_ && on_diagonal()) / all_pairs;
      epilogue.visit(*this);
      block_share_.done += block_share_.own;
    }
    epilogue.end_rows(x_block_);
  }
  if (met_non_finite_ && plan_.metric.has(Metric::kWarnsOfInfinities)) {
    warn_of_infinities(x_, paired_with_itself_ ? nullptr : &y_, plan_.real);
  }
}

}  // namespace clstats
