// Blocks of the data stream past a block of queries. The tiled loop sieves them in rounds: it lists
// the pairs within each query's bound, and the lists are pruned, which tightens the bounds. Rounds
// grow as the bounds tighten, so that each lists a few times k pairs for a query.
//
// A fast formula lists estimates, which direct sums replace at the end of a block. A cell of
// queries whose lists overflow repeats the round in halves. If ties or missing values defeat the
// estimates, the cell sieves the rest of the block with direct sums.
#include "pairwise/select_nearest.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "matrix/select.h"
#include "pairwise/candidates.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMostSearchRows = 1024 * kCell;      // Bounds the list of cells.
constexpr Size kMostSlicedSearchRows = 16 * kCell;  // Bounds the states that are carried.
constexpr Size kMostSearchBytes = 1024 * kMiB;      // In one buffer.
constexpr Size kFewestSpareSlots = 4 * kCell;       // Sorted data list whole cells at a time.
constexpr Size kMostSpareSlots = 64 * kCell;
constexpr Size kMostRoundGrowth = 3;                // Times the rows that have been sieved.
constexpr Size kRefinedPerComputeUnit = 16 * kMiB;  // Values read in one launch.
constexpr Size kNoOwnRow = std::numeric_limits<cl_int>::min();

// The first rows of the cells in `rows` rows, in an order whose every start is spread evenly. A
// round then samples the whole block, even if the rows are sorted.
std::vector<cl_int> spread_cells(Size rows) {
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

class NeighbourSearch {
 public:
  NeighbourSearch(const Matrix& data, const Matrix& query, bool own, const Plan& plan,
                  Neighbours result);
  void run();

  bool met_non_finite() const { return met_non_finite_; }

 private:
  Size capacity(Size block_rows) const;
  Size working_bytes(Size block_rows) const;
  Size choose_block_rows() const;
  void search_block();
  void visit(const QueryCells& cells, Range round);
  QueryCells sieve_and_prune(const QueryCells& cells, Range round, bool estimates);
  void sieve(const Pass& pass, const QueryCells& cells, Range round);
  void refine(const QueryCells& cells, bool only_unserved);
  void settle(const QueryCells& cells);
  QueryCells with_estimates(const QueryCells& cells, bool wanted) const;
  void report(double share_of_block);

  Context& context_;
  Neighbours result_;
  Size queries_, rows_, columns_, k_;
  bool own_;  // Whether the queries are the data.
  Plan plan_;
  bool sliced_;
  Size block_rows_;
  Buffer centre_, carry_;
  PanelSource query_panels_, data_panels_;

  Range query_block_, data_block_;
  std::optional<CandidateLists> lists_;
  std::vector<cl_int> data_cells_;  // A round is a range of these.
  std::vector<bool> estimating_;    // For each cell of queries.
  double share_done_ = 0;
  bool met_non_finite_ = false;
};

NeighbourSearch::NeighbourSearch(const Matrix& data, const Matrix& query, bool own,
                                 const Plan& plan, Neighbours result)
    : context_(data.context()),
      result_(std::move(result)),
      queries_(query.rows()),
      rows_(data.rows()),
      columns_(data.cols()),
      k_(result_.indices.cols()),
      own_(own),
      plan_(plan),
      sliced_(columns_ > plan.slice),
      block_rows_(choose_block_rows()),
      centre_(plan.passes.front().values == Values::Centred ? find_centre(data, plan.real)
                                                            : nullptr),
      query_panels_(query, plan.real, centre_),
      data_panels_(data, plan.real, centre_) {}

// Slices are packed anew for each round, so their lists have room for a block in one.
Size NeighbourSearch::capacity(Size block_rows) const {
  const Size spare = sliced_ ? block_rows : std::clamp(8 * k_, kFewestSpareSlots, kMostSpareSlots);
  return k_ + std::min(spare, round_up(std::min(block_rows, rows_), kCell));
}

// Two kinds of panel for each side, a staged block, the lists, the cells and the carried states.
Size NeighbourSearch::working_bytes(Size block_rows) const {
  const Size queries = std::min(block_rows, round_up(queries_, kCell));
  const Size rows = std::min(block_rows, round_up(rows_, kCell));
  const Size row_bytes = (std::min(columns_, plan_.slice) + 4) * size_of(DType::Double);
  return (2 * (queries + rows) + std::max(queries, rows)) * row_bytes +
         queries * CandidateLists::bytes(capacity(block_rows)) +
         queries / kCell * (rows / kCell) * Size{sizeof(Cell)} +
         (sliced_ ? queries * capacity(block_rows) * kCarriedBytes : 0);
}

Size NeighbourSearch::choose_block_rows() const {
  const Size most_bytes = std::min(kMostSearchBytes, context_.device().max_buffer);
  const auto fits_buffers = [&](Size rows) {
    const Size slot_bytes = sliced_ ? kCarriedBytes : size_of(DType::Double);
    return rows * std::min(columns_, plan_.slice) * size_of(DType::Double) <= most_bytes &&
           std::min(rows, queries_) * capacity(rows) * slot_bytes <= most_bytes;
  };
  Size cells = ceil_div(
      std::min(std::max(queries_, rows_), sliced_ ? kMostSlicedSearchRows : kMostSearchRows),
      kCell);
  while (cells > 1 && !fits_buffers(cells * kCell)) cells = cells * 3 / 4;
  const Size room = context_.pool().room(working_bytes(cells * kCell) * 4 / 3);
  while (cells > 1 && working_bytes(cells * kCell) * 4 / 3 > room) cells = cells * 3 / 4;
  return cells * kCell;
}

void NeighbourSearch::run() {
  const Size slots = capacity(block_rows_);
  if (sliced_) {
    const Size queries = std::min(block_rows_, round_up(queries_, kCell));
    carry_ = context_.pool().acquire(queries * slots * kCarriedBytes);
  }
  for (Size top = 0; top < queries_; top += block_rows_) {
    query_block_ = part(top, block_rows_, queries_);
    lists_.emplace(context_, plan_.real, query_block_.size(), k_, slots);
    for (Size first = 0; first < rows_; first += block_rows_) {
      data_block_ = part(first, block_rows_, rows_);
      search_block();
    }
    lists_->deliver(result_, query_block_);
  }
}

void NeighbourSearch::search_block() {
  const QueryCells cells = lists_->all_cells();
  estimating_.assign(cells.size(), plan_.passes.front().uses_products());
  data_cells_ = spread_cells(data_block_.size());
  const auto count = static_cast<Size>(data_cells_.size());
  const Size spare = capacity(block_rows_) - k_;
  for (Size done = 0; done < count;) {
    // In random order, a round lists k times its rows over those before it. Half the spare slots
    // are left to chance.
    const Size likely = std::min(kMostRoundGrowth * done, done * spare / (2 * k_));
    const Size certain = sliced_ || k_ > kCell ? spare / kCell : 1;
    const Range round = part(done, std::max(likely, certain), count);
    visit(cells, round);
    done = round.end;
  }
  settle(with_estimates(cells, true));
}

QueryCells NeighbourSearch::with_estimates(const QueryCells& cells, bool wanted) const {
  QueryCells chosen;
  std::copy_if(cells.begin(), cells.end(), std::back_inserter(chosen),
               [&](cl_int top) { return estimating_[top / kCell] == wanted; });
  return chosen;
}

// Ends because one cell of the data always fits lists of direct sums, which keep k entries.
void NeighbourSearch::visit(const QueryCells& cells, Range round) {
  QueryCells again = sieve_and_prune(with_estimates(cells, false), round, false);
  const QueryCells more = sieve_and_prune(with_estimates(cells, true), round, true);
  again.insert(again.end(), more.begin(), more.end());
  if (again.empty()) return;
  const Size middle = round.begin + round.size() / 2;
  if (middle > round.begin) visit(again, {round.begin, middle});
  visit(again, {middle, round.end});
}

// Returns the cells that must repeat the round.
QueryCells NeighbourSearch::sieve_and_prune(const QueryCells& cells, Range round, bool estimates) {
  if (cells.empty()) return {};
  const Pass& first = plan_.passes.front();
  const Pass& pass = first.uses_products() && !estimates ? plan_.passes.back() : first;
  lists_->clear_verdicts();
  sieve(pass, cells, round);

  const std::vector<cl_uint> verdicts = lists_->verdicts();
  QueryCells again, distrusted, unserved;
  for (const cl_int top : cells) {
    const cl_uint verdict = verdicts[top / kCell];
    if ((verdict & kRepeat) != 0) {
      again.push_back(top);
      if (estimates && ((verdict & kDistrust) != 0 || round.size() == 1)) distrusted.push_back(top);
    } else if ((verdict & kRepair) != 0) {
      unserved.push_back(top);
    }
  }
  refine(unserved, true);
  Slack slack;
  if (estimates) {
    slack = {query_panels_.get(query_block_, {0, columns_}, pass.values).norms, pass.parameter,
             pass.rooted && pass.power == 2};
  }
  lists_->prune(cells, slack, false);
  settle(distrusted);
  return again;
}

void NeighbourSearch::sieve(const Pass& pass, const QueryCells& cells, Range round) {
  constexpr Size strip = 16;  // Cells of the data that stay in the cache while the queries pass.
  std::vector<Cell> pairs;
  pairs.reserve(cells.size() * round.size());
  for (Size left = round.begin; left < round.end; left += strip) {
    for (const cl_int top : cells) {
      for (Size at = left; at < std::min(left + strip, round.end); ++at) {
        pairs.push_back({top, data_cells_[at]});
      }
    }
  }

  const bool same_rows = own_ && query_block_ == data_block_;
  for (Size first = 0; first < columns_; first += plan_.slice) {
    const Range slice = part(first, plan_.slice, columns_);
    const Panel a = query_panels_.get(query_block_, slice, pass.values);
    const Panel b = same_rows ? a : data_panels_.get(data_block_, slice, pass.values);
    const bool non_finite = a.non_finite_rows + b.non_finite_rows > 0;
    met_non_finite_ |= non_finite;
    const TileLoop loop(pass.work, {a.rows, false}, {b.rows, false},
                        pass.options(sliced_ || non_finite)
                            .define("ESTIMATED", Size{pass.uses_products()})
                            .define("SLICED", Size{sliced_}),
                        pass.files({"pairwise/candidates", "pairwise/select_nearest"}));
    lists_->bind(loop.kernel())
        .bind_more(data_block_.begin + 1, same_rows ? 0 : kNoOwnRow, carry_, first > 0,
                   slice.end < columns_, Real{plan_.real, static_cast<double>(columns_)},
                   Real{plan_.real, pass.parameter_for(a, b, sliced_)}, a.norms, b.norms);
    loop.run(pairs, [&](double share) {
      const double swept =
          (static_cast<double>(first) + share * static_cast<double>(slice.size())) /
          static_cast<double>(columns_);
      report((static_cast<double>(round.begin) + swept * static_cast<double>(round.size())) /
             static_cast<double>(data_cells_.size()));
    });
  }
}

// Replaces the estimates of these cells by direct sums, which they use for the rest of the block.
void NeighbourSearch::settle(const QueryCells& cells) {
  if (cells.empty()) return;
  refine(cells, false);
  lists_->prune(cells, {}, true);
  for (const cl_int top : cells) estimating_[top / kCell] = false;
}

void NeighbourSearch::refine(const QueryCells& cells, bool only_unserved) {
  if (cells.empty()) return;
  const Pass& pass = plan_.passes.back();
  ProgramSpec spec = pass.options(true);
  spec.add("tile/loop").define("REAL", plan_.real).define("STORED", plan_.real);
  for (const char* one : {"LANES", "TILE_ROWS", "TILE_COLS"}) spec.define(one, Size{1});
  for (const char* zero : {"A_ACROSS", "B_ACROSS"}) spec.define(zero, Size{0});
  for (const std::string& file : pass.files({"pairwise/candidates", "pairwise/refine"}))
    spec.add(file);
  Kernel& kernel = context_.kernel(spec, "refine");

  const Buffer tops = context_.upload(cells);
  const Size slots = lists_->longest(cells);
  const Size group = context_.device().group_up_to(kCell);
  const Size groups = static_cast<Size>(cells.size()) * slots * kCell / group;
  const bool same_rows = own_ && query_block_ == data_block_;
  for (Size first = 0; first < columns_; first += plan_.slice) {
    const Range slice = part(first, plan_.slice, columns_);
    const Matrix a = query_panels_.get(query_block_, slice, pass.values).rows;
    const Matrix b = same_rows ? a : data_panels_.get(data_block_, slice, pass.values).rows;
    // Most slots may need nothing, so timing alone would let the launches grow too long.
    const Size most = std::max<Size>(1, context_.device().compute_units) *
                      ceil_div(kRefinedPerComputeUnit, group * slice.size());
    for (Size done = 0; done < groups; done += most) {
      lists_->bind(kernel)
          .bind_more(tops, slots, a.buffer(), a.leading_dim(), b.buffer(), b.leading_dim(),
                     b.rows(), slice.size(), data_block_.begin + 1, only_unserved, carry_,
                     first > 0, slice.end < columns_,
                     Real{plan_.real, static_cast<double>(columns_)},
                     Real{plan_.real, pass.parameter}, done)
          .run_paced(part(done, most, groups).size(), group, static_cast<double>(slice.size()));
    }
  }
}

// A round that is repeated does not move the bar back.
void NeighbourSearch::report(double share_of_block) {
  const double rows = static_cast<double>(data_block_.begin) +
                      share_of_block * static_cast<double>(data_block_.size());
  const double queries =
      static_cast<double>(query_block_.begin) +
      rows / static_cast<double>(rows_) * static_cast<double>(query_block_.size());
  share_done_ = std::max(share_done_, queries / static_cast<double>(queries_));
  client().report_progress(share_done_);
}

// Rows without columns are at distance NA, as rows with one missing column are.
Matrix with_a_column(const Matrix& x) {
  if (x.cols() > 0) return x;
  Matrix column = Matrix::allocate(x.kind(), x.rows(), 1);
  fill_missing(column);
  return column;
}

}  // namespace

Neighbours nearest_neighbours(const Matrix& data, const Matrix* query, Size k,
                              const Method& method) {
  const bool own = query == nullptr;
  const Matrix& asked = own ? data : *query;
  Context& context = data.context();
  context.require_same(asked.context());
  if (data.cols() != asked.cols() || k < 1 || k > data.rows() - Size{own}) {
    throw Error(ErrorKind::Internal, "The queries or k do not match the data.");
  }
  const DType type = promote(context.real_for(data.type()), context.real_for(asked.type()));
  const auto allocate = [&](DType of) {
    return Matrix::allocate({&context, Place::Host, of}, asked.rows(), k, Layout::Dense,
                            "Ask for fewer neighbours, or give `query` a block of rows at a time.");
  };
  const Matrix distances = allocate(DType::Double);
  Neighbours result{allocate(DType::Integer), distances};
  if (asked.rows() == 0) return result;

  const Plan plan = plan_neighbours(method, context, type, data.cols());
  NeighbourSearch search(with_a_column(data), with_a_column(asked), own, plan, result);
  search.run();
  if (method.name == "binary" && search.met_non_finite()) {
    warn_of_infinities(data, query, plan.real);
  }
  return result;
}

}  // namespace clstats
