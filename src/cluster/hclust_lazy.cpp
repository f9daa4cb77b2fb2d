#include "cluster/hclust_lazy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cluster/distinct_rows.h"
#include "cluster/host_values.h"
#include "pairwise/lazy.h"
#include "pairwise/lazy_rows.h"

namespace clstats {
namespace {

// Each search is among the points in the order of their clusters, so that a query's own cluster is
// a range of them, which it passes over.
class SearchingTable final : public DissimilarityTable {
 public:
  SearchingTable(Matrix points, Metric metric, double p, std::optional<double> radius)
      : points_(std::move(points)), metric_(std::move(metric)), p_(p), radius_(radius) {}

  std::vector<Nearest> find_nearest(const std::vector<int>& rows) override;
  void merge(const std::vector<Merge>& /*merges*/) override {}
  void relabel(const std::vector<int>& labels) override { labels_ = labels; }
  Size batch_size() const override { return kCell; }

 private:
  Matrix points_;
  Metric metric_;
  double p_;
  std::optional<double> radius_;
  std::vector<int> labels_;
};

std::vector<Nearest> SearchingTable::find_nearest(const std::vector<int>& rows) {
  std::vector<cl_int> starts(labels_.size() + 1);
  for (const int label : labels_) ++starts[label + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Index sorted{{}, std::vector<Size>(labels_.size())}, asked;
  std::vector<cl_int> next = starts;
  for (Size row = 0; row < points_.rows(); ++row) sorted.list[next[labels_[row]]++] = row;

  std::vector<int> places(labels_.size(), -1);
  for (std::size_t at = 0; at < rows.size(); ++at) places[rows[at]] = static_cast<int>(at);
  SearchTerms terms;
  terms.radius = radius_;
  for (const Size row : sorted.list) {
    if (places[row] < 0) continue;
    asked.list.push_back(row);
    terms.excluded.push_back({starts[labels_[row]], starts[labels_[row] + 1]});
  }

  const Matrix queries = chosen_rows(points_, asked);
  const Neighbours found =
      nearest_neighbours(chosen_rows(points_, sorted), &queries, 1, metric_, p_, terms);
  const std::vector<int> indices = read_integers(found.indices);
  const std::vector<double> values = read_doubles(found.distances);
  std::vector<Nearest> nearest(rows.size());
  for (Size at = 0; at < asked.size(); ++at) {
    if (indices[at] == kNoNeighbour) continue;
    nearest[places[asked[at]]] = {values[at], static_cast<int>(sorted[indices[at] - 1])};
  }
  return nearest;
}

bool are_all_finite(const Matrix& distances) {
  const std::vector<double> largest =
      read_doubles(reduce_lazy_rows(distances, {0, distances.rows()}, "max", false));
  return std::all_of(largest.begin(), largest.end(), [](double d) { return std::isfinite(d); });
}

// Squares spare a root for each pair, and have the same order.
std::vector<Merge> merge_points(const DistinctRows& rows, const LazyDistances& source) {
  const bool squares = rows.is_tame && source.metric().name == std::string("euclidean");
  SearchingTable table(rows.points, squares ? find_metric("sqEuclidean") : source.metric(),
                       source.power(), std::nullopt);
  UnionFind sets(static_cast<int>(rows.count()));
  std::vector<Merge> merges = merge_spanning_tree(table, sets);
  for (Merge& merge : merges) merge.height = squares ? std::sqrt(merge.height) : merge.height;
  return merges;
}

}  // namespace

std::unique_ptr<DissimilarityTable> searching_table(const Matrix& points, const Metric& metric,
                                                    double p, std::optional<double> radius) {
  return std::make_unique<SearchingTable>(points, metric, p, radius);
}

std::optional<std::vector<Merge>> merge_lazy_distances(const Matrix& distances,
                                                       const std::string& method,
                                                       const std::vector<double>& sizes) {
  const auto* source = dynamic_cast<const LazyDistances*>(distances.storage().deferred.get());
  if (source == nullptr || !source->is_symmetric() || !distances.is_whole()) return std::nullopt;
  const bool by_centroids =
      method == "ward.D2" && source->metric().name == std::string("euclidean") &&
      std::all_of(sizes.begin(), sizes.end(), [](double size) { return size == 1; });
  if (!by_centroids && method != "single") return std::nullopt;

  const DistinctRows rows(source->row_data(), source->metric(), source->power());
  if (!rows.is_tame && by_centroids) return std::nullopt;
  const double checking = rows.is_tame ? 0 : 0.2;  // Of the progress.
  std::optional<ProgressPart> progress(std::in_place, 0.0, checking);
  std::vector<Merge> merges;
  if (!rows.is_tame && !are_all_finite(distances)) return merges;
  progress.emplace(checking, 1.0);

  for (int row = 0; row < distances.rows(); ++row) {
    const int first = rows.first_rows[rows.point_of[row]];
    if (first != row) merges.push_back({first, row, 0});
  }
  if (rows.count() == 1) return merges;
  for (const Merge& merge :
       by_centroids ? merge_centroids(rows.points, {rows.copies.begin(), rows.copies.end()})
                    : merge_points(rows, *source)) {
    merges.push_back({rows.first_rows[merge.a], rows.first_rows[merge.b], merge.height});
  }
  return merges;
}

}  // namespace clstats
