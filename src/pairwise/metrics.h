// Which kernels of inst/kernels/metrics compute a distance method, and in what order.
#pragma once

#include <string>
#include <vector>

#include "pairwise/packing.h"

namespace clstats {

// `name` is a full name, as R/dist-store.R lists them. Only minkowski has a `p`.
struct Method {
  std::string name;
  double p;
};

// One run of the tiled loop. It serves the pairs that it can, and leaves the rest to the next.
struct Pass {
  const char* file;
  Work work;
  Values values = Values::Raw;
  Size power = 1;  // 0 for one that is not a small whole number.
  bool rooted = true;
  bool fused = false;
  double parameter = 0;
  bool has_lean_variant = false;  // One without MISSING, for rows that are all finite.
  bool guards_underflow = false;  // `parameter` is needed only for data with tiny values.

  // Whether it is a fast formula, which needs only the products of rows.
  bool uses_products() const { return work == Work::Small; }

  // For a program in which `job` runs this pass. `missing` says whether a value may be non-finite.
  ProgramSpec options(bool missing) const;
  std::vector<std::string> files(const std::vector<std::string>& job) const;

  // What its metric takes for these panels. `sliced` says that they hold only some columns.
  double parameter_for(const Panel& a, const Panel& b, bool sliced) const;
};

constexpr Size kCarriedBytes = 32;  // Of a pair, between slices: see metrics/metric.cl.

struct Plan {
  DType real;  // The type that is worked in.
  Size slice;  // The most columns in one run of the loop.
  std::vector<Pass> passes;
};

// Depends on nothing but its arguments, so neither does the result for a pair.
Plan plan_distances(const Method& method, const Context& context, DType out, Size columns);

// The same for neighbours, where a fast formula only picks the candidates for direct sums. Its
// parameter is then the bound on its rounding, as a share of the squared lengths.
Plan plan_neighbours(const Method& method, const Context& context, DType out, Size columns);

}  // namespace clstats
