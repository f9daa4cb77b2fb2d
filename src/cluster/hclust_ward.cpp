// Ward's method from centroids. Clusters of m and n rows whose centroids are d apart join at a
// squared height of 2 d^2 / (1 / m + 1 / n), so the nearest is found by a search with divisors.
//
// The fast search sees only the centroids' high parts. It serves the clusters for which it proves
// that the low parts do not matter, and direct sums of both parts serve the rest.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cluster/centroids.h"
#include "cluster/hclust_lazy.h"
#include "cluster/host_values.h"
#include "matrix/copy.h"
#include "pairwise/select_nearest.h"
#include "pairwise/store.h"

namespace clstats {
namespace {

const Metric& squares_of_both_parts() {
  static const Metric metric{"two parts", 0, 10, [](const PassRequest&) {
                               return std::vector<Pass>{{"two_parts", Work::Heavy}};
                             }};
  return metric;
}

class CentroidTable final : public DissimilarityTable {
 public:
  CentroidTable(const Matrix& points, std::vector<double> sizes);

  std::vector<Nearest> find_nearest(const std::vector<int>& rows) override;
  void merge(const std::vector<Merge>& merges) override;
  void relabel(const std::vector<int>& /*labels*/) override {}
  Size batch_size() const override { return kind_.context->device().kind == "cpu" ? kCell : 2048; }
  std::unique_ptr<DissimilarityTable> stored_part(const std::vector<int>& slots) override;

  // Of the merges so far, in their order.
  const std::vector<double>& heights() const { return heights_; }

 private:
  std::vector<Nearest> search(const std::vector<int>& rows, bool both_parts) const;

  Kind kind_;
  std::unique_ptr<Centroids> centroids_;
  std::vector<double> sizes_, low_lengths_;  // 0 for a slot that is given up.
  Index live_;
  std::vector<double> heights_, last_heights_;  // The second is for each slot.
  bool needs_low_parts_ = false;                // Whether most of the last search did.
};

CentroidTable::CentroidTable(const Matrix& points, std::vector<double> sizes)
    : kind_(points.kind()),
      centroids_(Centroids::starting_at(points)),
      sizes_(std::move(sizes)),
      low_lengths_(sizes_.size()),
      live_{{}, std::vector<Size>(sizes_.size())},
      last_heights_(sizes_.size()) {
  std::iota(live_.list.begin(), live_.list.end(), 0);
}

// Low parts move a distance by at most their two lengths, and so a height by at most the root of
// 2 m times those, whatever the other cluster's size.
std::vector<Nearest> CentroidTable::find_nearest(const std::vector<int>& rows) {
  std::vector<Nearest> nearest = search(rows, needs_low_parts_);
  const double tolerance = kind_.type == DType::Double ? 5e-13 : 5e-6;
  const double longest = *std::max_element(low_lengths_.begin(), low_lengths_.end());
  std::vector<int> unproved, places;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const double error = std::sqrt(2 * sizes_[rows[at]]) * (low_lengths_[rows[at]] + longest);
    if (error <= tolerance * std::sqrt(nearest[at].value)) continue;
    unproved.push_back(rows[at]);
    places.push_back(static_cast<int>(at));
  }
  if (!needs_low_parts_ && !unproved.empty()) {
    const ProgressPart standstill(1.0, 1.0);
    const std::vector<Nearest> again = search(unproved, true);
    for (std::size_t at = 0; at < again.size(); ++at) nearest[places[at]] = again[at];
  }
  needs_low_parts_ = 2 * unproved.size() > rows.size();
  return nearest;
}

std::vector<Nearest> CentroidTable::search(const std::vector<int>& rows, bool both_parts) const {
  // A power of two, so that a pair's value is the same in every search.
  const double scale = std::ldexp(1, std::ilogb(*std::max_element(sizes_.begin(), sizes_.end())));
  SearchTerms terms;
  for (const Size slot : live_.list) terms.data_divisors.push_back(scale / sizes_[slot]);
  auto own = live_.list.begin();
  for (const int row : rows) {
    own = std::lower_bound(own, live_.list.end(), row);
    const auto place = static_cast<cl_int>(own - live_.list.begin());
    terms.excluded.push_back({place, place + 1});
    terms.query_divisors.push_back(terms.data_divisors[place]);
  }
  const auto take = [&](const Index& slots) {
    return both_parts ? centroids_->both_parts(slots) : centroids_->high_parts(slots);
  };
  const Matrix queries = take({{}, {rows.begin(), rows.end()}});
  const Metric& metric = both_parts ? squares_of_both_parts() : find_metric("sqEuclidean");
  const Neighbours found = nearest_neighbours(take(live_), &queries, 1, metric, 2, terms);
  const std::vector<int> indices = read_integers(found.indices);
  const std::vector<double> values = read_doubles(found.distances);
  std::vector<Nearest> nearest;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    nearest.push_back({2 * scale * values[at], static_cast<int>(live_[indices[at] - 1])});
  }
  return nearest;
}

std::unique_ptr<DissimilarityTable> CentroidTable::stored_part(const std::vector<int>& slots) {
  // From host memory, the triangle takes none of the device's.
  Matrix parts = centroids_->both_parts({{}, {slots.begin(), slots.end()}});
  if (parts.on_device()) parts = copy_as(parts, kind_.at(Place::Host));
  const Matrix squares = distances(parts, nullptr, squares_of_both_parts(), 2);
  Clustering task{clone(squares, squares.kind().of(DType::Double)), Linkage::Ward, false, {}};
  for (const int slot : slots) task.sizes.push_back(sizes_[slot]);
  auto* value = reinterpret_cast<double*>(task.triangle.element(0));
  for (auto first = task.sizes.begin(); first != task.sizes.end(); ++first) {
    for (auto second = first + 1; second != task.sizes.end(); ++second) {
      *value++ *= 2 * *first * *second / (*first + *second);
    }
  }
  return host_table(task);
}

void CentroidTable::merge(const std::vector<Merge>& merges) {
  const std::vector<Centroids::Joined> joined = centroids_->merge(merges);
  for (std::size_t at = 0; at < merges.size(); ++at) {
    const Merge& merge = merges[at];
    const double weight = 2 * merge.a_size * (merge.b_size / (merge.a_size + merge.b_size));
    // Rounding must not put a cluster below its parts.
    last_heights_[merge.a] =
        std::max({weight * joined[at].square, last_heights_[merge.a], last_heights_[merge.b]});
    heights_.push_back(last_heights_[merge.a]);
    sizes_[merge.a] += std::exchange(sizes_[merge.b], 0);
    low_lengths_[merge.a] = joined[at].low_length;
    low_lengths_[merge.b] = 0;
  }
  const auto is_gone = [&](Size slot) { return sizes_[slot] == 0; };
  live_.list.erase(std::remove_if(live_.list.begin(), live_.list.end(), is_gone), live_.list.end());
}

}  // namespace

std::vector<Merge> merge_centroids(const Matrix& points, const std::vector<double>& sizes) {
  CentroidTable table(points, sizes);
  std::vector<Merge> merges = merge_reciprocal_neighbours(table, sizes);
  table.merge({merges.back()});  // The last round has only that, and leaves it unmade.
  for (std::size_t at = 0; at < merges.size(); ++at) merges[at].height = table.heights()[at];
  return merges;
}

}  // namespace clstats
