#include "pairwise/prefilter.h"

#include <algorithm>
#include <cmath>

namespace clstats {
namespace {

// Shorter searches in double do not repay building more kernels. Float has no rates to go by.
constexpr double kLeastPrefilteredSeconds = 1e-3;
constexpr double kLeastTermsForFloat = 1e10;
// With fewer, the time goes to the comparisons.
constexpr Size kFewestColumnsForFloat = 16;

QueryCells without(QueryCells cells, QueryCells others) {
  std::sort(others.begin(), others.end());
  const auto is_other = [&](cl_int top) {
    return std::binary_search(others.begin(), others.end(), top);
  };
  cells.erase(std::remove_if(cells.begin(), cells.end(), is_other), cells.end());
  return cells;
}

}  // namespace

std::optional<Prefilter> Prefilter::prepare(PairwiseDriver& blocks) {
  const Pass& pass = blocks.plan().passes.front();
  if (!pass.uses_products() || !client().string("form").empty()) return std::nullopt;
  const Slice slice = blocks.pack_slice(pass);
  if (slice.x.non_finite_rows + slice.y.non_finite_rows > 0) return std::nullopt;

  Context& context = blocks.context();
  const Size columns = slice.columns.size();
  const double terms = blocks.count_terms();
  const std::string forced = client().string("narrow");
  const auto half = choose_narrow_form(context, Narrow::Half, [&](const Rates& rates) {
    return rates.forced || 2 * terms / rates.doubles > kLeastPrefilteredSeconds;
  });
  const bool in_float =
      forced == "float" || (forced.empty() && narrow_rates(context.device()).empty() &&
                            terms > kLeastTermsForFloat && columns >= kFewestColumnsForFloat);
  if (!half && !in_float) return std::nullopt;

  const Size rows = round_up(slice.x.rows.rows(), kCell) + round_up(slice.y.rows.rows(), kCell);
  const Size bytes = rows * RoundedRows::bytes(columns);
  const Size list_bytes = rows / kCell * (rows / kCell) * Size{sizeof(Cell)};
  if (context.pool().room(bytes + list_bytes) < bytes + list_bytes) return std::nullopt;
  const auto scale = rounding_scale(largest_norm(slice.x), largest_norm(slice.y));
  if (!scale) return std::nullopt;

  const Prefilter filter(pass, slice, half, *scale);
  cl_uint failed = 0;
  context.read(filter.failed_, &failed, sizeof failed);
  if (failed != 0) return std::nullopt;
  return filter;
}

Prefilter::Prefilter(const Pass& pass, const Slice& slice, std::optional<Rates> half, double scale)
    : context_(&slice.x.rows.context()),
      half_(half),
      queries_(round_up(slice.x.rows.rows(), kCell)),
      rows_(slice.y.rows.rows()),
      // Between rows of length 1, the angle's distance is half the square.
      unit_((pass.power == 2 ? 1 : 0.5) / (scale * scale)),
      slack_(rounding_slack(half.has_value(), slice.columns.size(), scale)),
      thresholds_(context_->pool().acquire(queries_ * size_of(DType::Float))),
      failed_(context_->zeros(sizeof(cl_uint))),
      x_(slice.x.rows, half.has_value(), scale, true, failed_),
      y_(slice.y.rows, half.has_value(), scale, false, failed_) {
  slack_.norms = slice.x.norms;
  slack_.rooted = pass.rooted && pass.power == 2;
}

QueryCells Prefilter::search(Search& state, const std::vector<Range>& rounds) const {
  for (const Range round : rounds) {
    run_round(state.lists.all_cells(), round, [&](const QueryCells& cells, Range some) {
      return filter_and_prune(state, without(cells, state.defeated), some);
    });
  }
  QueryCells cells = without(state.lists.all_cells(), state.defeated);
  context_->usage().narrow_cells += static_cast<Size>(cells.size());
  return cells;
}

// Returns the cells that must repeat the round.
QueryCells Prefilter::filter_and_prune(Search& state, const QueryCells& cells, Range round) const {
  if (cells.empty()) return {};
  state.lists.clear_statuses();
  list_candidates(state, cells, round);
  state.lists.prune(cells, slack_, false);

  const std::vector<cl_uint> statuses = state.lists.statuses();
  QueryCells again;
  for (const cl_int top : cells) {
    if (defeats_estimates(statuses[top / kCell], round, state.data_cells)) {
      state.defeated.push_back(top);
    } else if ((statuses[top / kCell] & kRepeat) != 0) {
      again.push_back(top);
    }
  }
  return again;
}

void Prefilter::list_candidates(const Search& state, const QueryCells& cells, Range round) const {
  const CandidateLists& lists = state.lists;
  const std::vector<cl_int> data_cells = cells_of(state.data_cells, round);
  const ProgressShare share = ProgressShare{}.of(round, static_cast<Size>(state.data_cells.size()));
  const auto after_batch = [&](double done) { state.blocks.report_progress(share.at(done)); };
  Kernel& setter = rounding_kernel(*context_, half_.has_value(), "set_thresholds");
  slack_.bind(lists.bind(setter.bind()).bind_more(x_.norms), DType::Double)
      .bind_more(Real{DType::Double, unit_}, thresholds_)
      .launch_over(queries_);

  TileJob job{ProgramSpec().define("REAL", DType::Double).define("ROOTED", Size{slack_.rooted}),
              {"pairwise/arguments", "pairwise/candidates", "pairwise/prefilter"}};
  job.options.define("EXCLUDES", Size{state.operands.excluded != nullptr});
  const auto bind = [&](Kernel& tiles) {
    state.operands.bind(lists.bind(tiles.bind()))
        .bind_more(rows_, Real{DType::Double, slack_.rooted ? std::sqrt(unit_) : unit_},
                   thresholds_, x_.norms);
  };
  if (half_) {
    job.options.define("GRID", Size{1});
    const NarrowLoop loop(*context_, *half_, Narrow::Half, job);
    bind(loop.kernel());
    loop.run_grid(*x_.halves, *y_.halves, cells, data_cells, after_batch);
  } else {
    job.options.define("HALF", Size{0});
    const TileLoop loop(Work::Small, {*x_.floats}, {*y_.floats}, job);
    bind(loop.kernel());
    loop.run(cross_cells(cells, data_cells), after_batch);
  }
  context_->usage().narrow = half_ ? form_name(half_->form) : "float";
}

}  // namespace clstats
