// The table of dissimilarities on the host, for distances that do not fit the device:
// nearest-neighbour searches and Lance-Williams updates.
#include "cluster/hclust_host.h"

#include <atomic>
#include <limits>
#include <numeric>

#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr Size kHostGrain = 256 * kKiB;  // Elements that are worth a thread.
constexpr Size kRowsPerBatch = 64;

class HostTable final : public DissimilarityTable {
 public:
  HostTable(HostTriangle triangle, const Clustering& task)
      : triangle_(std::move(triangle)),
        linkage_(task.linkage),
        sizes_(task.sizes),
        slots_(sizes_.size()),
        next_label_(static_cast<int>(sizes_.size())) {
    std::iota(slots_.begin(), slots_.end(), 0);
    labels_ = slots_;
  }

  std::vector<Nearest> find_nearest(const std::vector<int>& rows) override {
    std::vector<Nearest> nearest(rows.size(), {std::numeric_limits<double>::infinity()});
    const auto count = static_cast<Size>(rows.size());
    parallel_rows(count, std::min(kRowsPerBatch, count / kMaxThreads), [&](Range chunk) {
      search_across(&rows[chunk.begin], static_cast<int>(chunk.size()), &nearest[chunk.begin]);
      for (Size at = chunk.begin; at < chunk.end; ++at)
        nearest[at] = search_down(rows[at], nearest[at]);
    });
    return nearest;
  }

  void merge(const std::vector<Merge>& merges) override {
    const int first_label = next_label_;
    for (const Merge& merge : merges) {
      labels_[merge.a] = next_label_++;
      labels_[merge.b] = -1;
      sizes_[merge.a] += merge.b_size;
    }
    slots_.erase(
        std::remove_if(slots_.begin(), slots_.end(), [&](int slot) { return labels_[slot] < 0; }),
        slots_.end());
    parallel_rows(static_cast<Size>(merges.size()), 1, [&](Range chunk) {
      for (Size p = chunk.begin; p < chunk.end; ++p) update(merges, p, first_label);
    });
  }

  void relabel(const std::vector<int>& labels) override { labels_ = labels; }

  Size batch_size() const override { return 1; }

 private:
  // Runs `task` on `count` rows of the table, at least `least` at a time.
  void parallel_rows(Size count, Size least, FunctionRef<void(Range)> task) const {
    parallel_for(count, std::max(least, ceil_div(kHostGrain, static_cast<Size>(slots_.size()))),
                 task);
  }

  void offer(int row, Nearest candidate, Nearest& best) const {
    if (labels_[candidate.slot] != labels_[row] && candidate.is_nearer(best, row)) best = candidate;
  }

  // Searches the earlier slots of `count` rows together, because those share cache lines and
  // pages.
  void search_across(const int* rows, int count, Nearest* nearest) const {
    const std::size_t ahead = ceil_div(HostTriangle::kPrefetchDistance, count);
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

  // The four elements between two merges belong to the earlier one.
  void update(const std::vector<Merge>& merges, Size p, int first_label) const {
    const Merge& merge = merges[p];
    const auto from_merge = [&](int slot, double size) {
      return lance_williams(linkage_, merge, triangle_.at(merge.a, slot),
                            triangle_.at(merge.b, slot), size);
    };
    for (std::size_t s = 0; s < slots_.size(); ++s) {
      triangle_.prefetch(merge, slots_, s);
      const int slot = slots_[s];
      const int other = labels_[slot] - first_label;
      if (other < 0) {
        triangle_.at(merge.a, slot) = from_merge(slot, sizes_[slot]);
      } else if (other > p) {
        const Merge& later = merges[other];
        triangle_.at(merge.a, slot) =
            lance_williams(linkage_, later, from_merge(later.a, later.a_size),
                           from_merge(later.b, later.b_size), sizes_[merge.a]);
      }
    }
  }

  HostTriangle triangle_;
  Linkage linkage_;
  std::vector<double> sizes_;
  std::vector<int> slots_;   // Those in use, ascending.
  std::vector<int> labels_;  // As in hclust.cl.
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
  parallel_for(from.storage().count(), 4 * kHostGrain, [&](Range chunk) {
    double *first = triangle.values_ + chunk.begin, *last = triangle.values_ + chunk.end;
    if (!std::all_of(first, last, [](double value) { return std::isfinite(value); })) {
      finite = false;
    }
    if (task.squared) std::for_each(first, last, [](double& value) { value *= value; });
  });
  if (!finite) return std::nullopt;
  return triangle;
}

std::unique_ptr<DissimilarityTable> host_table(const Clustering& task) {
  std::optional<HostTriangle> triangle = HostTriangle::prepare(task);
  if (!triangle) return nullptr;
  return std::make_unique<HostTable>(std::move(*triangle), task);
}

}  // namespace clstats
