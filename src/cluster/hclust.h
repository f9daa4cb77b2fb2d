// Agglomerative hierarchical clustering, with the conventions of stats::hclust.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Tree {
  std::vector<int> merge;  // Two columns.
  std::vector<double> height;
  std::vector<int> order;
};

// Clusters by the lower triangle of `distances`, which has at least two rows and does not change.
// `method` is a full name, as R/cluster-hclust.R lists them, and `sizes` are those of the first
// clusters. There is no tree if a distance is not finite. Deferred distances are settled, unless
// the method can do without storing them.
std::optional<Tree> cluster(const Matrix& distances, const std::string& method,
                            const std::vector<double>& sizes);

}  // namespace clstats
