// Reciprocal nearest neighbours, for the reducible linkages (complete, average, McQuitty, Ward),
// whose merges can be found out of order, many in a round. The table does all the work that grows
// with the square of the rows. Here is only the record of who is nearest to whom.
#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "cluster/hclust_table.h"

namespace clstats {
namespace {

constexpr Size kSearchesPerMerge = 3;

// Two clusters merge if each is the other's nearest, and no other cluster comes nearer to them by
// that. So a known neighbour holds until it merges; the clusters that knew it then go stale.
//
// Searching for every stale cluster in every round would be cubic where many share one neighbour.
// So a round searches for a few in proportion to its merges, the most promising first, and for the
// end of one nearest-neighbour chain. That chain grows or ends in a merge, which bounds the rounds
// by a multiple of n.
class ReciprocalNeighbours {
 public:
  ReciprocalNeighbours(DissimilarityTable& table, const std::vector<double>& sizes);
  std::vector<Merge> run();

 private:
  enum class Status { Known, Stale, Searched, Gone };

  struct Cluster {
    double size;
    Status status = Status::Searched;
    Nearest nearest;
    int merges = 0;
    std::vector<int> followers;  // Those that found it nearest.
  };

  struct Link {
    int slot, merges;
  };

  bool try_merge(int slot);
  void follow_chain();
  void search_next(int slot);

  DissimilarityTable& table_;
  std::vector<Cluster> clusters_;
  std::vector<Merge> round_;
  std::vector<int> searched_;  // In the next round.
  std::vector<Link> chain_;
  // By the distance to the lost neighbour, which no other can beat.
  using Waiting = std::pair<double, int>;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> stale_;
};

ReciprocalNeighbours::ReciprocalNeighbours(DissimilarityTable& table,
                                           const std::vector<double>& sizes)
    : table_(table), clusters_(sizes.size()), searched_(sizes.size()) {
  for (std::size_t slot = 0; slot < sizes.size(); ++slot) clusters_[slot].size = sizes[slot];
  std::iota(searched_.begin(), searched_.end(), 0);
}

void ReciprocalNeighbours::search_next(int slot) {
  if (clusters_[slot].status != Status::Stale) return;
  clusters_[slot].status = Status::Searched;
  searched_.push_back(slot);
}

// Distances decide, not slots: among ties the neighbour may know of another that is just as near.
bool ReciprocalNeighbours::try_merge(int slot) {
  if (clusters_[slot].status != Status::Known) return false;
  const Nearest nearest = clusters_[slot].nearest;
  const Cluster& other = clusters_[nearest.slot];
  if (other.status != Status::Known || other.nearest.value < nearest.value) return false;

  const int a = std::min(slot, nearest.slot), b = std::max(slot, nearest.slot);
  round_.push_back({a, b, nearest.value, clusters_[a].size, clusters_[b].size});
  clusters_[a].size += clusters_[b].size;
  clusters_[a].status = Status::Stale;
  clusters_[b].status = Status::Gone;
  search_next(a);
  for (const int merged : {a, b}) {
    ++clusters_[merged].merges;
    for (const int follower : std::exchange(clusters_[merged].followers, {})) {
      Cluster& cluster = clusters_[follower];
      if (cluster.status != Status::Known || cluster.nearest.slot != merged) continue;
      cluster.status = Status::Stale;
      stale_.emplace(cluster.nearest.value, follower);
    }
  }
  return true;
}

// Slot 0 is never given up, so a chain can always start there.
void ReciprocalNeighbours::follow_chain() {
  while (true) {
    while (!chain_.empty() && clusters_[chain_.back().slot].merges != chain_.back().merges) {
      chain_.pop_back();
    }
    if (chain_.empty()) chain_.push_back({0, clusters_[0].merges});
    const int end = chain_.back().slot;
    if (clusters_[end].status != Status::Known) return search_next(end);
    const int next = clusters_[end].nearest.slot;
    if (!try_merge(end)) chain_.push_back({next, clusters_[next].merges});
  }
}

std::vector<Merge> ReciprocalNeighbours::run() {
  std::vector<Merge> merges;
  for (double done = 0;;) {
    std::vector<int> rows = std::exchange(searched_, {});
    std::sort(rows.begin(), rows.end());
    // Each cluster that is left is searched for a few more times.
    const auto ahead = (kSearchesPerMerge + 2) * (clusters_.size() - merges.size());
    const double before = done;
    done += (1 - done) * static_cast<double>(rows.size()) / static_cast<double>(ahead);
    const ProgressPart progress(before, done);
    const std::vector<Nearest> found = table_.find_nearest(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      clusters_[rows[at]].status = Status::Known;
      clusters_[rows[at]].nearest = found[at];
      clusters_[found[at].slot].followers.push_back(rows[at]);
    }

    round_.clear();
    for (const int row : rows) try_merge(row);
    follow_chain();
    merges.insert(merges.end(), round_.begin(), round_.end());
    if (merges.size() + 1 == clusters_.size()) return merges;
    if (!round_.empty()) table_.merge(round_);

    const std::size_t most =
        searched_.size() + kSearchesPerMerge * round_.size() + table_.batch_size();
    for (; !stale_.empty() && searched_.size() < most; stale_.pop()) {
      search_next(stale_.top().second);
    }
    client().report_progress(1);
    client().check_interrupt();
  }
}

}  // namespace

std::vector<Merge> merge_reciprocal_neighbours(DissimilarityTable& table,
                                               const std::vector<double>& sizes) {
  return ReciprocalNeighbours(table, sizes).run();
}

}  // namespace clstats
