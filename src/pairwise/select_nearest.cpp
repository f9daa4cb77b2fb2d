// Blocks of the data stream past a block of queries. The tiled loop filters them in rounds: it
// lists the pairs within each query's bound, and the lists are pruned, which tightens the bounds.
// Rounds grow as the bounds tighten, so that each lists a few times k pairs for a query.
//
// A fast formula lists estimates, which direct sums refine at the end of a block. A cell of queries
// whose lists overflow repeats the round in halves. If ties or missing values defeat the estimates,
// the cell filters the rest of the block with direct sums.
//
// A large search tries the prefilter first. A cell that defeats it starts the block again.
#include "pairwise/select_nearest.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "pairwise/prefilter.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kFewestSpareSlots = 4 * kCell;  // Sorted data list whole cells at a time.
constexpr Size kMostSpareSlots = 64 * kCell;
constexpr Size kMostRoundGrowth = 3;                // Times the rows that have been filtered.
constexpr Size kRefinedPerComputeUnit = 16 * kMiB;  // Values read in one launch.
constexpr Size kNoOwnRow = std::numeric_limits<cl_int>::min();

// The first rows of the cells in `rows` rows, in an order whose every start is spread evenly. A
// round then samples the whole block, even if the rows are sorted.
std::vector<cl_int> bit_reversed_cells(Size rows) {
  std::vector<Size> tops{0};
  Size span = kCell;
  while (span < rows) span *= 2;
  for (Size gap = span / 2; gap >= kCell; gap /= 2) {
    for (std::size_t at = 0, known = tops.size(); at < known; ++at) {
      if (tops[at] + gap < rows) tops.push_back(tops[at] + gap);
    }
  }
  return {tops.begin(), tops.end()};
}

class SelectNearest final : public Epilogue {
 public:
  SelectNearest(Neighbours result, DType real, const SearchTerms& terms)
      : result_(std::move(result)), real_(real), terms_(terms), k_(result_.indices.cols()) {}

  Footprint footprint(BlockRows rows) const override;
  void prepare(BlockRows rows, Size spare_bytes) override;
  void begin_rows(Range queries) override;
  void visit(PairwiseDriver& blocks) override;
  void end_rows(Range queries) override { lists_->deliver(result_, queries); }

 private:
  Size capacity(BlockRows rows) const;
  std::vector<Range> list_rounds() const;
  Buffer upload_divisors(const std::vector<double>& all, Range rows) const;
  std::vector<Cell> wanted_cells(const QueryCells& cells, Range round) const;
  QueryCells search_rounded();
  QueryCells attempt_round(const QueryCells& cells, Range round);
  QueryCells filter_and_prune(const QueryCells& cells, Range round, bool estimates);
  void filter(const Pass& pass, const QueryCells& cells, Range round);
  void refine(const QueryCells& cells, bool only_unserved);
  void drop_estimates(const QueryCells& cells);
  QueryCells with_estimates(const QueryCells& cells, bool wanted) const;

  Neighbours result_;
  DType real_;
  const SearchTerms& terms_;
  Size k_;
  BlockRows rows_{};
  std::optional<CandidateLists> lists_;
  FilterOperands operands_;

  // During a visit.
  PairwiseDriver* blocks_ = nullptr;
  std::vector<cl_int> data_cells_;  // A round is a range of these.
  std::vector<bool> estimating_;    // For each cell of queries.
};

// Slices are packed anew for each round, so their lists have room for a block in one.
Size SelectNearest::capacity(BlockRows rows) const {
  const Size spare = std::clamp(8 * k_, kFewestSpareSlots, kMostSpareSlots);
  return k_ + (rows.sliced ? rows.y : std::min(spare, rows.y));
}

Footprint SelectNearest::footprint(BlockRows rows) const {
  Footprint needs;
  needs.bytes = rows.x * CandidateLists::bytes(capacity(rows));
  if (!terms_.excluded.empty()) needs.bytes += 8 * rows.x;
  if (!terms_.data_divisors.empty()) needs.bytes += 8 * (rows.x + 2 * rows.y);
  needs.largest_buffer = rows.x * capacity(rows) * size_of(DType::Double);
  needs.states_per_row = capacity(rows);
  needs.share = 0.75;
  return needs;
}

void SelectNearest::prepare(BlockRows rows, Size /*spare_bytes*/) { rows_ = rows; }

void SelectNearest::begin_rows(Range queries) {
  Context& context = result_.indices.context();
  operands_ = {};
  lists_.emplace(context, real_, queries.size(), k_, capacity(rows_));
  if (terms_.radius) lists_->fill_places(*terms_.radius);
  operands_.query_divisors = upload_divisors(terms_.query_divisors, queries);
  if (terms_.excluded.empty()) return;
  std::vector excluded(terms_.excluded.begin() + queries.begin,
                       terms_.excluded.begin() + queries.end);
  excluded.resize(round_up(queries.size(), kCell));
  operands_.excluded = context.upload(excluded);
}

// The tiled loop reads them up to a whole cell.
Buffer SelectNearest::upload_divisors(const std::vector<double>& all, Range rows) const {
  if (all.empty()) return nullptr;
  std::vector<double> some(all.begin() + rows.begin, all.begin() + rows.end);
  some.resize(round_up(rows.size(), kCell), 1);
  Context& context = result_.indices.context();
  if (real_ == DType::Double) return context.upload(some);
  return context.upload(std::vector<float>(some.begin(), some.end()));
}

void SelectNearest::visit(PairwiseDriver& blocks) {
  blocks_ = &blocks;
  estimating_.assign(lists_->all_cells().size(), blocks.plan().passes.front().uses_products());
  data_cells_ = bit_reversed_cells(blocks.y_block().size());
  operands_.arguments.first_index = blocks.y_block().begin + 1;
  operands_.arguments.own_row = blocks.on_diagonal() ? 0 : kNoOwnRow;
  operands_.data_divisors = upload_divisors(terms_.data_divisors, blocks.y_block());
  const QueryCells cells = search_rounded();
  for (const Range round : list_rounds()) {
    run_round(cells, round,
              [&](const QueryCells& some, Range rows) { return attempt_round(some, rows); });
  }
  drop_estimates(with_estimates(cells, true));
}

std::vector<Range> SelectNearest::list_rounds() const {
  const auto count = static_cast<Size>(data_cells_.size());
  const Size spare = capacity(rows_) - k_;
  std::vector<Range> rounds;
  for (Size done = 0; done < count; done = rounds.back().end) {
    // In random order, a round lists k times its rows over those before it. Half the spare slots
    // are left to chance.
    const Size likely = std::min(kMostRoundGrowth * done, done * spare / (2 * k_));
    const Size certain = rows_.sliced || k_ > kCell ? spare / kCell : 1;
    rounds.push_back(part(done, std::max(likely, certain), count));
  }
  return rounds;
}

// Leaves out the cells of the data that all of a cell's queries pass over.
std::vector<Cell> SelectNearest::wanted_cells(const QueryCells& cells, Range round) const {
  std::vector<Cell> pairs = cross_cells(cells, cells_of(data_cells_, round));
  if (terms_.excluded.empty()) return pairs;
  const Range queries = blocks_->x_block(), data = blocks_->y_block();
  std::vector<Range> common(ceil_div(queries.size(), kCell), data);
  for (Size i = 0; i < queries.size(); ++i) {
    const auto [begin, end] = terms_.excluded[queries.begin + i];
    Range& all = common[i / kCell];
    all = {std::max<Size>(all.begin, begin), std::min<Size>(all.end, end)};
  }
  const auto is_excluded = [&](Cell cell) {
    const Range rows = part(data.begin + cell.j, kCell, data.end), all = common[cell.i / kCell];
    return all.begin <= rows.begin && rows.end <= all.end;
  };
  pairs.erase(std::remove_if(pairs.begin(), pairs.end(), is_excluded), pairs.end());
  return pairs;
}

// Returns the cells of queries that it could not search.
QueryCells SelectNearest::search_rounded() {
  if (operands_.data_divisors) return lists_->all_cells();
  std::optional<Prefilter> prefilter = Prefilter::prepare(*blocks_);
  if (!prefilter) return lists_->all_cells();
  Prefilter::Search search{*blocks_, *lists_, data_cells_, operands_};
  const QueryCells searched = prefilter->search(search, list_rounds());
  prefilter.reset();  // Direct sums take its memory.
  drop_estimates(searched);
  lists_->forget(search.defeated, operands_.arguments.first_index);
  return search.defeated;
}

QueryCells SelectNearest::with_estimates(const QueryCells& cells, bool wanted) const {
  QueryCells chosen;
  std::copy_if(cells.begin(), cells.end(), std::back_inserter(chosen),
               [&](cl_int top) { return estimating_[top / kCell] == wanted; });
  return chosen;
}

// Repeats end, because one cell of the data always fits lists of direct sums, which keep k entries.
QueryCells SelectNearest::attempt_round(const QueryCells& cells, Range round) {
  QueryCells again = filter_and_prune(with_estimates(cells, false), round, false);
  const QueryCells more = filter_and_prune(with_estimates(cells, true), round, true);
  again.insert(again.end(), more.begin(), more.end());
  return again;
}

// Returns the cells that must repeat the round.
QueryCells SelectNearest::filter_and_prune(const QueryCells& cells, Range round, bool estimates) {
  if (cells.empty()) return {};
  const std::vector<Pass>& passes = blocks_->plan().passes;
  const bool takes_first =
      passes.front().uses_products() ? estimates : blocks_->can_serve(passes.front());
  const Pass& pass = takes_first ? passes.front() : passes.back();
  lists_->clear_statuses();
  filter(pass, cells, round);

  const std::vector<cl_uint> statuses = lists_->statuses();
  QueryCells again, distrusted, unserved;
  for (const cl_int top : cells) {
    const cl_uint status = statuses[top / kCell];
    if ((status & kRepeat) != 0) {
      again.push_back(top);
      if (estimates && defeats_estimates(status, round, data_cells_)) distrusted.push_back(top);
    } else if ((status & kRepair) != 0) {
      unserved.push_back(top);
    }
  }
  refine(unserved, true);
  Slack slack;
  if (estimates)
    slack = {blocks_->pack_slice(pass).x.norms, pass.parameter, pass.rooted && pass.power == 2};
  lists_->prune(cells, slack, false);
  if (estimates && is_early(round, data_cells_)) {
    const std::vector<cl_uint> pruned = lists_->statuses();
    std::copy_if(cells.begin(), cells.end(), std::back_inserter(distrusted), [&](cl_int top) {
      return (pruned[top / kCell] & (kCrowded | kRepeat)) == kCrowded;
    });
  }
  drop_estimates(distrusted);
  return again;
}

void SelectNearest::filter(const Pass& pass, const QueryCells& cells, Range round) {
  const std::vector<Cell> pairs = wanted_cells(cells, round);
  if (pairs.empty()) return;
  const EpilogueKernel kernel{{"pairwise/candidates", "pairwise/select_nearest"},
                              [&](ProgramSpec& spec) {
                                spec.define("ESTIMATED", Size{pass.uses_products()})
                                    .define("DIVIDED", Size{operands_.data_divisors != nullptr});
                              },
                              [&](Kernel& tiles) { operands_.bind(lists_->bind(tiles)); }};
  blocks_->run_pass(pass, &pairs, kernel,
                    ProgressShare{}.of(round, static_cast<Size>(data_cells_.size())));
}

// Replaces the estimates of these cells by direct sums, which they use for the rest of the block.
void SelectNearest::drop_estimates(const QueryCells& cells) {
  if (cells.empty()) return;
  refine(cells, false);
  lists_->prune(cells, {}, true);
  for (const cl_int top : cells) estimating_[top / kCell] = false;
}

void SelectNearest::refine(const QueryCells& cells, bool only_unserved) {
  if (cells.empty()) return;
  const Device& device = blocks_->context().device();
  const Buffer tops = blocks_->context().upload(cells);
  RefineArguments arguments{};
  arguments.slots = lists_->longest(cells);
  arguments.only_unserved = Size{only_unserved};

  const auto launch = [&](Kernel& kernel, const Slice& slice) {
    const Size group = kernel.fit_group(kCell);
    const Size groups = static_cast<Size>(cells.size()) * arguments.slots * kCell / group;
    arguments.lda = slice.x.rows.leading_dim();
    arguments.ldb = slice.y.rows.leading_dim();
    arguments.b_rows = slice.y.rows.rows();
    arguments.depth = slice.columns.size();
    operands_.bind(lists_->bind(kernel))
        .bind_more(by_value(arguments), tops, slice.x.rows.buffer(), slice.y.rows.buffer());
    // Most slots may need nothing, so timing alone would let the launches grow too long.
    const Size most = std::max<Size>(1, device.compute_units) *
                      ceil_div(kRefinedPerComputeUnit, group * arguments.depth);
    kernel.run_paced(groups, group, static_cast<double>(arguments.depth), nullptr, most);
  };
  blocks_->run_direct(blocks_->plan().passes.back(), {"pairwise/candidates", "pairwise/refine"},
                      "refine", launch);
}

}  // namespace

Neighbours nearest_neighbours(const Matrix& data, const Matrix* query, Size k, const Metric& metric,
                              double p, const SearchTerms& terms) {
  const Matrix& asked = query == nullptr ? data : *query;
  const DType type = distance_type(data, asked);
  if (k < 1 || k > data.rows() - Size{query == nullptr}) {
    throw Error(ErrorKind::Internal, "k does not match the data.");
  }
  Context& context = data.context();
  const auto allocate = [&](DType of) {
    return Matrix::allocate({&context, Place::Host, of}, asked.rows(), k, Layout::Dense,
                            "Ask for fewer neighbours, or give `query` a block of rows at a time.");
  };
  const Matrix distances = allocate(DType::Double);
  Neighbours result{allocate(DType::Integer), distances};
  if (asked.rows() == 0) return result;

  const PairwisePlan plan = plan_filter(metric, p, data, type);
  SelectNearest select(result, plan.real, terms);
  PairwiseDriver(asked, query == nullptr ? nullptr : &data, plan).run(select);
  return result;
}

}  // namespace clstats
