// Centroid and median linkage. A merge can bring a cluster nearer to the others than its parts
// were, so the closest pair of all must be merged each time, and that is done on the host. This is
// Anderberg's nearest-neighbour list, with lazy updates and the Lance-Williams formula.
#include <numeric>

#include "cluster/hclust_host.h"

namespace clstats {
namespace {

constexpr Size kMergesPerReport = 16;

// A merge costs as much as there are clusters left.
void report_clusters_left(Size left, Size n) {
  const double share = static_cast<double>(left) / static_cast<double>(n);
  if (left < n) client().report_progress(1 - share * share);
  client().check_interrupt();
}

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

  std::vector<Merge> run() {
    const auto n = static_cast<Size>(slots_.size());
    parallel_for(n - 1, ceil_div(kMiB, n), [&](Range chunk) {
      for (Size s = chunk.begin; s < chunk.end; ++s) search(s);
    });
    std::vector<Merge> merges;
    for (Size left = n; left > 1; --left) {
      const std::size_t s = closest();
      const int a = slots_[s], b = partners_[s];
      merges.push_back({a, b, bounds_[s], sizes_[a], sizes_[b]});
      apply(merges.back());
      if (s + 1 < slots_.size()) search(s);
      if (left % kMergesPerReport == 0) report_clusters_left(left, n);
    }
    return merges;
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

  void apply(const Merge& merge) {
    const auto gone = std::lower_bound(slots_.begin(), slots_.end(), merge.b) - slots_.begin();
    slots_.erase(slots_.begin() + gone);
    bounds_.erase(bounds_.begin() + gone);
    partners_.erase(partners_.begin() + gone);
    sizes_[merge.a] += merge.b_size;

    for (std::size_t s = 0; s < slots_.size(); ++s) {
      triangle_.prefetch(merge, slots_, s);
      const int slot = slots_[s];
      if (slot == merge.a) continue;
      double& value = triangle_.at(merge.a, slot);
      value = lance_williams(linkage_, merge, value, triangle_.at(merge.b, slot), sizes_[slot]);
      if (slot < merge.a && value < bounds_[s]) {
        bounds_[s] = value;
        partners_[s] = merge.a;
      } else if (partners_[s] == merge.a || partners_[s] == merge.b) {
        partners_[s] = kUnknown;
      }
    }
  }

  HostTriangle triangle_;
  Linkage linkage_;
  std::vector<double> sizes_;  // By slot.
  std::vector<int> slots_;     // Those in use, ascending. The next two are parallel to it.
  std::vector<double> bounds_;
  std::vector<int> partners_;  // The slot that meets the bound, or kUnknown.
};

}  // namespace

std::vector<Merge> merge_closest_pairs(const Clustering& task) {
  std::optional<HostTriangle> triangle = HostTriangle::prepare(task);
  if (!triangle) return {};
  return ClosestPairs(std::move(*triangle), task).run();
}

}  // namespace clstats
