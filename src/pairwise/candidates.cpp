#include "pairwise/candidates.h"

#include <algorithm>

#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr Size kSlotsPerLaunch = 2048;

template <typename T>
Buffer filled_buffer(Context& context, Size count, T value) {
  const Size bytes = count * Size{sizeof value};
  Buffer buffer = context.pool().acquire(bytes);
  context.fill(buffer, {0, bytes}, &value, sizeof value);
  return buffer;
}

Matrix allocate_lists(Context& context, DType type, Size queries, Size capacity) {
  return Matrix::allocate({&context, Place::Device, type}, queries, capacity, Layout::Dense,
                          "It holds candidates: ask for fewer neighbours.");
}

}  // namespace

void run_round(const QueryCells& cells, Range round,
               FunctionRef<QueryCells(const QueryCells&, Range)> attempt) {
  const QueryCells again = attempt(cells, round);
  if (again.empty()) return;
  const Size middle = round.begin + round.size() / 2;
  if (middle > round.begin) run_round(again, {round.begin, middle}, attempt);
  run_round(again, {middle, round.end}, attempt);
}

QueryCells first_rows_of_cells(Size rows) {
  QueryCells cells;
  for (Size top = 0; top < rows; top += kCell) cells.push_back(static_cast<cl_int>(top));
  return cells;
}

std::vector<Cell> cross_cells(const QueryCells& cells, const std::vector<cl_int>& data_cells) {
  constexpr Size strip = 16;  // Cells of the data that stay in the cache while the queries pass.
  const auto count = static_cast<Size>(data_cells.size());
  std::vector<Cell> pairs;
  pairs.reserve(cells.size() * count);
  for (Size left = 0; left < count; left += strip) {
    for (const cl_int top : cells) {
      for (Size at = left; at < std::min(left + strip, count); ++at) {
        pairs.push_back({top, data_cells[at]});
      }
    }
  }
  return pairs;
}

// With all bits set a bound is NaN, in either type. The tiled loop reads bounds up to a whole cell.
CandidateLists::CandidateLists(Context& context, DType real, Size queries, Size k, Size capacity)
    : context_(context),
      k_(k),
      values_(allocate_lists(context, real, queries, capacity)),
      indices_(allocate_lists(context, DType::Integer, queries, capacity)),
      counts_(filled_buffer(context, queries, cl_uint{0})),
      pruned_(filled_buffer(context, queries, cl_uint{0})),
      bounds_(filled_buffer(context, round_up(queries, kCell), cl_long{-1})),
      bound_indices_(filled_buffer(context, queries, kNoNeighbour)),
      statuses_(filled_buffer(context, ceil_div(queries, kCell), cl_uint{0})) {}

void CandidateLists::fill_places(double radius) const {
  const Size queries = values_.rows();
  const auto fill_with = [&](const Buffer& buffer, Size count, auto value) {
    context_.fill(buffer, {0, count * Size{sizeof value}}, &value, sizeof value);
  };
  for (const auto& [buffer, count] :
       {std::pair{values_.buffer(), queries * k_}, {bounds_, queries}}) {
    if (values_.type() == DType::Double) {
      fill_with(buffer, count, radius);
    } else {
      fill_with(buffer, count, static_cast<float>(radius));
    }
  }
  fill_with(indices_.buffer(), queries * k_, kNoNeighbour);
  for (const Buffer& sizes : {counts_, pruned_})
    fill_with(sizes, queries, static_cast<cl_uint>(k_));
}

Kernel& CandidateLists::bind(Kernel& kernel) const {
  ListArguments arguments{};
  arguments.queries = values_.rows();
  arguments.capacity = values_.cols();
  return kernel.bind_more(by_value(arguments), values_.buffer(), indices_.buffer(), counts_,
                          pruned_, bounds_, bound_indices_, statuses_);
}

void CandidateLists::clear_statuses() const {
  const cl_uint none = 0;
  context_.fill(statuses_, {0, ceil_div(values_.rows(), kCell) * Size{sizeof none}}, &none,
                sizeof none);
}

std::vector<cl_uint> CandidateLists::statuses() const {
  std::vector<cl_uint> found(ceil_div(values_.rows(), kCell));
  context_.read(statuses_, found.data(), static_cast<Size>(found.size() * sizeof(cl_uint)));
  return found;
}

Size CandidateLists::longest(const QueryCells& cells) const {
  std::vector<cl_uint> counts(values_.rows());
  context_.read(counts_, counts.data(), values_.rows() * Size{sizeof(cl_uint)});
  Size most = 0;
  for (const cl_int top : cells) {
    const Range rows = part(top, kCell, values_.rows());
    most = std::max<Size>(most, *std::max_element(counts.begin() + top, counts.begin() + rows.end));
  }
  return std::min(most, values_.cols());
}

Kernel& CandidateLists::bind_heap(const char* name, const Buffer& tops) const {
  const ProgramSpec spec = ProgramSpec()
                               .add("pairwise/arguments")
                               .add("pairwise/candidates")
                               .add("pairwise/heap")
                               .define("REAL", values_.type())
                               .define("CELL", kCell);
  return bind(context_.kernel(spec, name).bind()).bind_more(tops);
}

void CandidateLists::run_heap(Kernel& kernel, const QueryCells& cells, Range slots) const {
  const Size group = kernel.fit_group(64);
  kernel.run_paced(static_cast<Size>(cells.size()) * kCell / group, group,
                   static_cast<double>(slots.size()));
}

void CandidateLists::prune(const QueryCells& cells, const Slack& slack, bool afresh) const {
  const Buffer tops = context_.upload(cells);
  for (Size first = 0; first < values_.cols(); first += kSlotsPerLaunch) {
    const Range slots = part(first, kSlotsPerLaunch, values_.cols());
    Kernel& kernel = bind_heap("prune", tops).bind_more(k_, slots.begin, slots.end, afresh);
    run_heap(slack.bind(kernel, values_.type()), cells, slots);
  }
}

void CandidateLists::forget(const QueryCells& cells, Size first_index) const {
  if (cells.empty()) return;
  const Buffer tops = context_.upload(cells);
  for (Size first = 0; first < values_.cols(); first += kSlotsPerLaunch) {
    const Range slots = part(first, kSlotsPerLaunch, values_.cols());
    run_heap(bind_heap("forget", tops).bind_more(first_index, slots.begin, slots.end), cells,
             slots);
  }
  prune(cells, {}, true);
}

void CandidateLists::deliver(const Neighbours& result, Range rows) const {
  const QueryCells cells = all_cells();
  const Buffer tops = context_.upload(cells);
  for (Size end = k_; end > 1; end -= kSlotsPerLaunch) {
    const Range slots{std::max<Size>(1, end - kSlotsPerLaunch), end};
    run_heap(bind_heap("sort_heap", tops).bind_more(slots.begin, slots.end), cells, slots);
  }
  const Range all{0, rows.size()}, first{0, k_};
  copy_elements(indices_.block(all, first), result.indices.block(rows, first));
  copy_elements(values_.block(all, first), result.distances.block(rows, first));
}

}  // namespace clstats
