// DBSCAN (Ester, Kriegel, Sander and Xu, 1996), with the conventions of the dbscan package.
#pragma once

#include <vector>

#include "pairwise/metrics.h"

namespace clstats {

// A core point has at least `least_points` within `eps` of it, itself included.
struct Density {
  double eps;
  Size least_points;
  bool with_borders;  // Whether another point within `eps` of core points joins the nearest.
};

// Each row's cluster, numbered from 1 in the order of their first core points, or 0 for noise.
std::vector<int> dbscan(const Matrix& x, const Metric& metric, double p, Density density);

}  // namespace clstats
