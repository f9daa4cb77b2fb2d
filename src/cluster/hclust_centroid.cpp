// Centroid and median linkage. A join can bring a cluster nearer to the others than its parts were,
// so the closest pair of all must be joined each time, and that is done on the host.
#include <numeric>

#include "cluster/hclust_host.h"

namespace clstats {
namespace {

constexpr Size kJoinsPerReport = 16;

// Each cluster has a lower bound on its distance to the later slots, which is a column of the
// triangle. A bound that is no longer met is only worked out again once it is the lowest.
class ClosestPairs {
 public:
  ClosestPairs(HostTriangle triangle, const Clustering& task)
      : triangle_(std::move(triangle)),
        linkage_(task.linkage),
        sizes_(task.sizes),
        slots_(sizes_.size()),
        bounds_(sizes_.size()),
        partners_(sizes_.size()) {
    std::iota(slots_.begin(), slots_.end(), 0);
  }

  std::vector<Join> run() {
    const auto n = static_cast<Size>(slots_.size());
    parallel_for(n - 1, ceil_div(kMiB, n), [&](Range piece) {
      for (Size s = piece.begin; s < piece.end; ++s) search(s);
    });
    std::vector<Join> joins;
    for (Size left = n; left > 1; --left) {
      const std::size_t s = closest();
      const int a = slots_[s], b = partners_[s];
      joins.push_back({a, b, bounds_[s], sizes_[a], sizes_[b]});
      apply(joins.back());
      if (s + 1 < slots_.size()) search(s);
      if (left % kJoinsPerReport == 0) report_clusters_left(left, n);
    }
    return joins;
  }

 private:
  static constexpr int kUnknown = -1;

  void search(std::size_t s) {
    const HostTriangle::Column column = triangle_.column(slots_[s]);
    int partner = slots_[s + 1];
    double least = column[partner];
    for (std::size_t later = s + 2; later < slots_.size(); ++later) {
      if (column[slots_[later]] < least) least = column[partner = slots_[later]];
    }
    bounds_[s] = least;
    partners_[s] = partner;
  }

  std::size_t closest() {
    while (true) {
      std::size_t best = 0;
      double least = bounds_[0];
      for (std::size_t s = 1; s + 1 < slots_.size(); ++s) {
        if (bounds_[s] < least) least = bounds_[best = s];
      }
      if (partners_[best] != kUnknown) return best;
      search(best);
    }
  }

  void apply(const Join& join) {
    const auto gone = std::lower_bound(slots_.begin(), slots_.end(), join.b) - slots_.begin();
    slots_.erase(slots_.begin() + gone);
    bounds_.erase(bounds_.begin() + gone);
    partners_.erase(partners_.begin() + gone);
    sizes_[join.a] += join.b_size;

    for (std::size_t s = 0; s < slots_.size(); ++s) {
      triangle_.prefetch(join, slots_, s);
      const int slot = slots_[s];
      if (slot == join.a) continue;
      double& value = triangle_.at(join.a, slot);
      value = joined_distance(linkage_, join, value, triangle_.at(join.b, slot), sizes_[slot]);
      if (slot < join.a && value < bounds_[s]) {
        bounds_[s] = value;
        partners_[s] = join.a;
      } else if (partners_[s] == join.a || partners_[s] == join.b) {
        partners_[s] = kUnknown;
      }
    }
  }

  HostTriangle triangle_;
  Linkage linkage_;
  std::vector<double> sizes_;  // By slot.
  std::vector<int> slots_;     // Those in use, ascending. The next two run beside it.
  std::vector<double> bounds_;
  std::vector<int> partners_;  // The slot that meets the bound, or kUnknown.
};

}  // namespace

std::vector<Join> join_closest_pairs(const Clustering& task) {
  std::optional<HostTriangle> triangle = HostTriangle::prepare(task);
  if (!triangle) return {};
  return ClosestPairs(std::move(*triangle), task).run();
}

}  // namespace clstats
