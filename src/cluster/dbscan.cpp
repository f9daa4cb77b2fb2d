// No neighbourhood is ever listed in full, so neither memory nor time grows with `eps`. Three
// searches within that radius do instead: for enough neighbours to make a core point, for a
// spanning forest of those, and for the nearest of them to each other point.
#include "cluster/dbscan.h"

#include <algorithm>

#include "cluster/distinct_rows.h"
#include "cluster/hclust_lazy.h"
#include "cluster/host_values.h"
#include "pairwise/lazy.h"

namespace clstats {
namespace {

// Each point's nearest few join most core points before the forest is searched for.
constexpr Size kLinks = 4;
constexpr Size kMostListed = 16 * kMiB;  // Neighbours on the host at a time.

class Dbscan {
 public:
  Dbscan(const Matrix& x, const Metric& metric, double p, Density density);
  std::vector<int> run();

 private:
  void count_neighbours();
  void connect_cores(const Matrix& cores);
  void attach_borders(const Matrix& cores);

  DistinctRows rows_;
  Metric metric_;
  double p_;
  Density density_;
  Index cores_, fringe_;    // The second are the other points that have a neighbour.
  std::vector<int> links_;  // kLinks for each point, or -1.
  std::vector<int> clusters_;
};

// As in the dbscan package, Euclidean distances are compared by their squares.
Dbscan::Dbscan(const Matrix& x, const Metric& metric, double p, Density density)
    : rows_(x, metric, p),
      metric_(metric),
      p_(p),
      density_(density),
      links_(rows_.count() * kLinks, -1),
      clusters_(rows_.count()) {
  if (metric.name != std::string("euclidean")) return;
  metric_ = find_metric("sqEuclidean");
  density_.eps *= density.eps;
}

std::vector<int> Dbscan::run() {
  count_neighbours();
  if (!cores_.list.empty()) {
    const Matrix cores = chosen_rows(rows_.points, cores_);
    connect_cores(cores);
    if (density_.with_borders && !fringe_.list.empty()) attach_borders(cores);
  }
  std::vector<int> of_rows;
  for (const int point : rows_.point_of) of_rows.push_back(clusters_[point]);
  return of_rows;
}

void Dbscan::count_neighbours() {
  const ProgressPart progress(0.0, 0.4);
  const Size n = rows_.count(), k = std::min(n, std::max(kLinks, density_.least_points - 1));
  const Size batch = round_up(ceil_div(kMostListed, k), kCell);
  for (Size top = 0; top < n; top += batch) {
    const Range range = part(top, batch, n);
    const ProgressPart of_batch(range, n);
    SearchTerms terms;
    terms.radius = density_.eps;
    for (auto point = static_cast<cl_int>(top); point < range.end; ++point) {
      terms.excluded.push_back({point, point + 1});
    }
    const Matrix queries = chosen_rows(rows_.points, {range, {}});
    const std::vector<int> found =
        read_integers(nearest_neighbours(rows_.points, &queries, k, metric_, p_, terms).indices);
    for (Size point = top; point < range.end; ++point) {
      Size within = rows_.copies[point], rank = 0;
      for (; rank < k && found[point - top + rank * range.size()] != kNoNeighbour; ++rank) {
        const int other = found[point - top + rank * range.size()] - 1;
        within += rows_.copies[other];
        if (rank < kLinks) links_[point * kLinks + rank] = other;
      }
      if (within >= density_.least_points) {
        cores_.list.push_back(point);
      } else if (rank > 0) {
        fringe_.list.push_back(point);
      }
    }
  }
}

void Dbscan::connect_cores(const Matrix& cores) {
  const ProgressPart progress(0.4, 0.9);
  const auto count = static_cast<int>(cores_.size());
  std::vector<int> core_of(rows_.count(), -1);
  for (int core = 0; core < count; ++core) core_of[cores_[core]] = core;
  UnionFind sets(count);
  for (int core = 0; core < count; ++core) {
    for (Size rank = 0; rank < kLinks; ++rank) {
      const int other = links_[cores_[core] * kLinks + rank];
      if (other >= 0 && core_of[other] >= 0) sets.unite(core, core_of[other]);
    }
  }
  merge_spanning_tree(*searching_table(cores, metric_, p_, density_.eps), sets);
  for (int core = 0, last = 0; core < count; ++core) {
    const int first = sets.find(core);
    clusters_[cores_[core]] = first == core ? ++last : clusters_[cores_[first]];
  }
}

void Dbscan::attach_borders(const Matrix& cores) {
  const ProgressPart progress(0.9, 1.0);
  SearchTerms terms;
  terms.radius = density_.eps;
  const Matrix queries = chosen_rows(rows_.points, fringe_);
  const std::vector<int> found =
      read_integers(nearest_neighbours(cores, &queries, 1, metric_, p_, terms).indices);
  for (Size at = 0; at < fringe_.size(); ++at) {
    if (found[at] != kNoNeighbour) clusters_[fringe_[at]] = clusters_[cores_[found[at] - 1]];
  }
}

}  // namespace

std::vector<int> dbscan(const Matrix& x, const Metric& metric, double p, Density density) {
  if (density.least_points > x.rows()) return std::vector<int>(x.rows());
  return Dbscan(x, metric, p, density).run();
}

}  // namespace clstats
