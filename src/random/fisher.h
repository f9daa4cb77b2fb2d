// The Monte Carlo version of Fisher's exact test, with random tables by Patefield's algorithm
// (AS 159, as r2dtable).
#pragma once

#include <optional>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// A table of at least 2 by 2 counts, by columns, whose total fits an int.
struct Contingency {
  std::vector<cl_int> counts;
  Size rows, cols;
};

struct FisherCount {
  double threshold;  // The observed statistic, with slack for rounding.
  Size hits;         // Simulated statistics at or below it.
};

// Simulates `replicates` tables with the margins of `table`. `states` fill a device matrix.
// Either the tables are dealt to them cyclically, in equal shares, and they advance; or there is
// one, and the tables have its substreams from `first_substream` on. `statistics`, if any, is a new
// device vector for theirs.
FisherCount simulate_fisher(const Contingency& table, Size replicates, const Matrix& states,
                            std::optional<Size> first_substream,
                            const std::optional<Matrix>& statistics);

}  // namespace clstats
