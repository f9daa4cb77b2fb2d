// Distance matrices: the pairwise driver with the epilogue that stores every distance.
#pragma once

#include "pairwise/metrics.h"

namespace clstats {

// From each row of x to each row of y, or without y among the rows of x, as a packed triangle. The
// result lies on the device if any input does.
Matrix distances(const Matrix& x, const Matrix* y, const Metric& metric, double p);

}  // namespace clstats
