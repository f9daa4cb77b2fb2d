// Trees from the rows behind lazy distances, in linear memory. The tables here store no
// dissimilarities: they find each neighbour by a search.
#pragma once

#include <optional>
#include <string>

#include "cluster/hclust_table.h"
#include "pairwise/metrics.h"

namespace clstats {

// As for cluster(), but in no order of height, and with Ward's heights squared. Empty if a distance
// is not finite, and nothing if the method needs these distances stored.
std::optional<std::vector<Merge>> merge_lazy_distances(const Matrix& distances,
                                                       const std::string& method,
                                                       const std::vector<double>& sizes);

// For single linkage. Rows that are farther apart than the radius are no neighbours.
std::unique_ptr<DissimilarityTable> searching_table(const Matrix& points, const Metric& metric,
                                                    double p, std::optional<double> radius);

// Ward's method on clusters of these sizes at these points, which are tame: see DistinctRows.
std::vector<Merge> merge_centroids(const Matrix& points, const std::vector<double>& sizes);

}  // namespace clstats
