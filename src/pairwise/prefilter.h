// The prefilter of the neighbour search: estimates distances from rows that are rounded to fp16, on
// tensor cores, or else to float. Its error is bounded (docs/tensor-cores.md), so it loses no
// neighbour, and direct sums decide among those that it lists.
#pragma once

#include "pairwise/rounding.h"

namespace clstats {

class Prefilter {
 public:
  // For the driver's present blocks. Nothing if it would not pay, or does not fit, or if a row is
  // not finite.
  static std::optional<Prefilter> prepare(PairwiseDriver& blocks);

  struct Search {
    PairwiseDriver& blocks;
    const CandidateLists& lists;
    const std::vector<cl_int>& data_cells;
    const FilterOperands& operands;
    QueryCells defeated = {};  // Cells of queries with too many candidates.
  };

  // Lists estimates for the candidates, round by round. Returns the cells that it has not lost.
  QueryCells search(Search& state, const std::vector<Range>& rounds) const;

 private:
  Prefilter(const Pass& pass, const Slice& slice, std::optional<Rates> half, double scale);
  QueryCells filter_and_prune(Search& state, const QueryCells& cells, Range round) const;
  void list_candidates(const Search& state, const QueryCells& cells, Range round) const;

  Context* context_;
  std::optional<Rates> half_;
  Size queries_, rows_;
  double unit_;  // The sum of squares that their squared distance of 1 stands for.
  Slack slack_;
  Buffer thresholds_, failed_;
  RoundedRows x_, y_;
};

}  // namespace clstats
