// The table of dissimilarities on the host, for distances that do not fit the device.
#include "cluster/hclust_host.h"

#include <atomic>
#include <limits>
#include <numeric>

#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr Size kHostGrain = 256 * kKiB;  // Elements that are worth a thread.
constexpr Size kRowsSideBySide = 64;

class HostTable final : public ClusterTable {
 public:
  HostTable(HostTriangle triangle, const Clustering& task)
      : triangle_(std::move(triangle)),
        linkage_(task.linkage),
        sizes_(task.sizes),
        slots_(sizes_.size()),
        next_label_(static_cast<int>(sizes_.size())) {
    std::iota(slots_.begin(), slots_.end(), 0);
    groups_ = slots_;
  }

  std::vector<Nearest> find_nearest(const std::vector<int>& rows) override {
    std::vector<Nearest> nearest(rows.size(), {std::numeric_limits<double>::infinity()});
    const auto count = static_cast<Size>(rows.size());
    share_out(count, std::min(kRowsSideBySide, count / kMaxThreads), [&](Range piece) {
      search_across(&rows[piece.begin], static_cast<int>(piece.size()), &nearest[piece.begin]);
      for (Size at = piece.begin; at < piece.end; ++at)
        nearest[at] = search_down(rows[at], nearest[at]);
    });
    return nearest;
  }

  void join(const std::vector<Join>& joins) override {
    const int first_label = next_label_;
    for (const Join& join : joins) {
      groups_[join.a] = next_label_++;
      groups_[join.b] = -1;
      sizes_[join.a] += join.b_size;
    }
    slots_.erase(
        std::remove_if(slots_.begin(), slots_.end(), [&](int slot) { return groups_[slot] < 0; }),
        slots_.end());
    share_out(static_cast<Size>(joins.size()), 1, [&](Range piece) {
      for (Size p = piece.begin; p < piece.end; ++p) update(joins, p, first_label);
    });
  }

  void regroup(const std::vector<int>& groups) override { groups_ = groups; }

  Size rows_at_once() const override { return 1; }

 private:
  // Runs `task` on `count` rows of the table, at least `least` at a time.
  void share_out(Size count, Size least, const ThreadPool::Task& task) const {
    parallel_for(count, std::max(least, ceil_div(kHostGrain, static_cast<Size>(slots_.size()))),
                 task);
  }

  void offer(int row, Nearest candidate, Nearest& best) const {
    if (groups_[candidate.slot] != groups_[row] && candidate.is_nearer(best, row)) best = candidate;
  }

  // Searches the earlier slots of `count` rows side by side, because those share cache lines and
  // pages.
  void search_across(const int* rows, int count, Nearest* nearest) const {
    const std::size_t ahead = ceil_div(HostTriangle::kAhead, count);
    int first = 0;
    for (std::size_t s = 0; slots_[s] < rows[count - 1]; ++s) {
      const int slot = slots_[s];
      const int soon = slots_[std::min(s + ahead, slots_.size() - 1)];
      const HostTriangle::Column column = triangle_.column(slot), next = triangle_.column(soon);
      while (rows[first] <= slot) ++first;
      for (int at = first; at < count; ++at) {
        const int row = rows[at];
        if (soon < row) __builtin_prefetch(&next[row]);
        if (column[row] <= nearest[at].value) offer(row, {column[row], slot}, nearest[at]);
      }
    }
  }

  Nearest search_down(int row, Nearest best) const {
    const HostTriangle::Column column = triangle_.column(row);
    std::for_each(std::upper_bound(slots_.begin(), slots_.end(), row), slots_.end(), [&](int slot) {
      if (column[slot] <= best.value) offer(row, {column[slot], slot}, best);
    });
    return best;
  }

  // The four elements between two joins belong to the earlier one.
  void update(const std::vector<Join>& joins, Size p, int first_label) const {
    const Join& join = joins[p];
    const auto from_join = [&](int slot, double size) {
      return joined_distance(linkage_, join, triangle_.at(join.a, slot), triangle_.at(join.b, slot),
                             size);
    };
    for (std::size_t s = 0; s < slots_.size(); ++s) {
      triangle_.prefetch(join, slots_, s);
      const int slot = slots_[s];
      const int other = groups_[slot] - first_label;
      if (other < 0) {
        triangle_.at(join.a, slot) = from_join(slot, sizes_[slot]);
      } else if (other > p) {
        const Join& later = joins[other];
        triangle_.at(join.a, slot) =
            joined_distance(linkage_, later, from_join(later.a, later.a_size),
                            from_join(later.b, later.b_size), sizes_[join.a]);
      }
    }
  }

  HostTriangle triangle_;
  Linkage linkage_;
  std::vector<double> sizes_;
  std::vector<int> slots_;   // Those in use, ascending.
  std::vector<int> groups_;  // As in hclust.cl.
  int next_label_;
};

}  // namespace

std::optional<HostTriangle> HostTriangle::prepare(const Clustering& task) {
  const Matrix& from = task.triangle;
  const bool in_place =
      task.linkage == Linkage::Single && !from.on_device() && from.type() == DType::Double;
  HostTriangle triangle(in_place ? from
                                 : clone(from, from.kind().at(Place::Host).of(DType::Double)));
  std::atomic<bool> finite = true;
  parallel_for(from.storage().count(), 4 * kHostGrain, [&](Range piece) {
    double *first = triangle.values_ + piece.begin, *last = triangle.values_ + piece.end;
    if (!std::all_of(first, last, [](double value) { return std::isfinite(value); })) {
      finite = false;
    }
    if (task.squared) std::for_each(first, last, [](double& value) { value *= value; });
  });
  if (!finite) return std::nullopt;
  return triangle;
}

std::unique_ptr<ClusterTable> host_table(const Clustering& task) {
  std::optional<HostTriangle> triangle = HostTriangle::prepare(task);
  if (!triangle) return nullptr;
  return std::make_unique<HostTable>(std::move(*triangle), task);
}

}  // namespace clstats
