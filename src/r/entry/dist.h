// What the entry points for stored and for lazy distances share.
#pragma once

#include "pairwise/metrics.h"
#include "r/boundary.h"

namespace clstats {

// A name in the table of metrics, or list(listing, captured, drops_missing) for a Formula.
template <>
Metric from_r(SEXP value);

}  // namespace clstats
