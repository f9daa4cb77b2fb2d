// The candidates for a block of queries, on the device: top-k selection with a binary heap for each
// (inst/kernels/pairwise/candidates.cl and heap.cl).
#pragma once

#include <vector>

#include "pairwise/driver.h"
#include "pairwise/select_nearest.h"

namespace clstats {

// Cells of queries, by their first rows.
using QueryCells = std::vector<cl_int>;

// The bits of a cell's status, as in candidates.cl.
constexpr cl_uint kRepeat = 1, kDistrust = 2, kRepair = 4, kCrowded = 8;

// Whether lists that are crowded after this round will overflow before the last.
inline bool is_early(Range round, const std::vector<cl_int>& data_cells) {
  return 2 * round.end <= static_cast<Size>(data_cells.size());
}

// Whether a cell with this status after a round has more candidates than estimates can tell apart.
inline bool defeats_estimates(cl_uint status, Range round, const std::vector<cl_int>& data_cells) {
  if ((status & kRepeat) != 0) return (status & kDistrust) != 0 || round.size() == 1;
  return (status & kCrowded) != 0 && is_early(round, data_cells);
}

// `attempt` filters a round for some cells, and returns those whose lists have overflowed. They
// repeat it in halves.
void run_round(const QueryCells& cells, Range round,
               FunctionRef<QueryCells(const QueryCells&, Range)> attempt);

QueryCells first_rows_of_cells(Size rows);

// FILTER_PARAMETERS of candidates.cl.
struct FilterOperands {
  FilterArguments arguments{};
  Buffer excluded, query_divisors, data_divisors;  // For the present blocks, or null.

  Kernel& bind(Kernel& kernel) const {
    return kernel.bind_more(by_value(arguments), excluded, query_divisors, data_divisors);
  }
};

// The cells of the data in a round, which is a range of their list.
inline std::vector<cl_int> cells_of(const std::vector<cl_int>& data_cells, Range round) {
  return {data_cells.begin() + round.begin, data_cells.begin() + round.end};
}

// Each of these cells of queries with each of some cells of the data.
std::vector<Cell> cross_cells(const QueryCells& cells, const std::vector<cl_int>& data_cells);

// How far listed values may lie from direct sums. By default they are direct sums.
struct Slack {
  Buffer norms;  // The queries' squared lengths, unless those are 1.
  double rounding = 0;
  bool rooted = false;
  double relative = 0, absolute = 0;  // The errors of rounded rows.

  Kernel& bind(Kernel& kernel, DType real) const {
    return kernel.bind_more(norms, Real{real, rounding}, Real{real, relative}, Real{real, absolute},
                            rooted);
  }
};

class CandidateLists {
 public:
  CandidateLists(Context& context, DType real, Size queries, Size k, Size capacity);

  // Starts each list with k entries at this distance, which stand for no row.
  void fill_places(double radius) const;

  // Device memory for each query.
  static Size bytes(Size capacity) { return capacity * 12 + 32; }

  QueryCells all_cells() const { return first_rows_of_cells(values_.rows()); }

  // Binds LIST_PARAMETERS after those that are bound.
  Kernel& bind(Kernel& kernel) const;

  void clear_statuses() const;
  std::vector<cl_uint> statuses() const;

  // The most entries in a list of these cells.
  Size longest(const QueryCells& cells) const;

  // Keeps the entries that may be among the first k. `afresh` says that old values have changed.
  void prune(const QueryCells& cells, const Slack& slack, bool afresh) const;

  // Drops the entries for the data's rows from `first_index` on, but keeps the bounds.
  void forget(const QueryCells& cells, Size first_index) const;

  // Sorts the lists, which must hold k direct sums each, into `rows` of the result.
  void deliver(const Neighbours& result, Range rows) const;

 private:
  Kernel& bind_heap(const char* name, const Buffer& tops) const;
  void run_heap(Kernel& kernel, const QueryCells& cells, Range slots) const;

  Context& context_;
  Size k_;
  Matrix values_, indices_;
  Buffer counts_, pruned_, bounds_, bound_indices_, statuses_;
};

}  // namespace clstats
