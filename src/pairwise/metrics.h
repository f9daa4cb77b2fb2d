// The table of metrics, and the passes of inst/kernels/pairwise/metrics that compute each.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "pairwise/formula.h"
#include "pairwise/packing.h"

namespace clstats {

// One run of the tiled loop. It serves the pairs that it can, and leaves the rest to the next.
struct Pass {
  const char* formula;  // Its kernel file.
  Work work;
  Transform transform = Transform::None;
  bool has_lean_variant = false;  // One without DROPS_COLUMNS, for rows that are all finite.
  Size power = 1;                 // 0 for one that is not a small whole number.
  bool rooted = true;
  bool fused = false;
  double parameter = 0;
  bool guards_underflow = false;      // `parameter` is needed only for data with tiny values.
  bool guards_rounding = false;       // `parameter` is not needed for small whole numbers.
  Size moduli = 0;                    // If its products are made from int8 residues.
  bool needs_finite_rows = false;     // It leaves the others unserved.
  std::array<const char*, 3> uses{};  // Kernel files that its own needs, and then nulls.

  // Whether it is a fast formula, which needs only the dot products of rows.
  bool uses_products() const { return work <= Work::Small; }
};

// What a metric's passes may depend on. The data's values are not among it, so the result for a
// pair depends on no other pair.
struct PassRequest {
  double p;
  DType real;                     // The type that is worked in.
  DType out;                      // That of the result.
  Size rows, columns;             // Of y, on which the centre depends too.
  std::optional<Rates> residues;  // If there are rows enough for those to pay.
  const Formula* formula;
};

// A row of the table, or a function.
struct Metric {
  enum Trait : unsigned {
    kInStats = 1,            // stats::dist has it, so it keeps its abbreviations there.
    kTakesPower = 2,         // It has a `p`, and takes that root.
    kWarnsOfInfinities = 4,  // It treats them as NA, and says so as stats::dist does.
  };

  const char* name;
  unsigned traits;
  double cost;  // Its time for a pair and column, roughly, with Euclidean distance as 1.
  std::vector<Pass> (*passes)(const PassRequest&);
  std::shared_ptr<const Formula> formula{};  // Of a function.

  bool has(Trait trait) const { return (traits & trait) != 0; }
  Bounds bounds() const { return formula ? Bounds{} : kNonNegative; }
};

const std::vector<Metric>& metric_table();

// By its full name.
const Metric& find_metric(const std::string& name);

Metric function_metric(Formula formula);

struct PairwisePlan {
  Metric metric;
  DType real;  // The type that is worked in.
  Size slice;  // The most columns in one run of the loop.
  std::vector<Pass> passes;
  std::optional<Rates> residues;  // The form for a pass with moduli.

  // The most that a pair carries from slice to slice.
  Size state_bytes() const { return metric.formula ? metric.formula->state_bytes() : 32; }
};

// For distances to the rows of y, as values of type `out`.
PairwisePlan plan_distances(const Metric& metric, double p, const Matrix& y, DType out);

// The same for a search, where a fast formula only filters the candidates for direct sums. Its
// parameter is then the bound on its rounding, as a share of the squared lengths.
PairwisePlan plan_filter(const Metric& metric, double p, const Matrix& y, DType out);

}  // namespace clstats
