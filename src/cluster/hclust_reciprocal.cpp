// Reciprocal nearest neighbours, for the reducible linkages (complete, average, McQuitty, Ward),
// whose merges can be found out of order, many in a round. The table does all the work that grows
// with the square of the rows. Here is only the record of who is nearest to whom.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <queue>
#include <utility>

#include "cluster/hclust_table.h"

namespace clstats {
namespace {

constexpr Size kSearchesPerMerge = 3;
constexpr std::size_t kPartSlots = 1024;  // Of a stored part of the table.
constexpr std::size_t kPoorShare = 16;    // A poor round merges less than one in so many of those.
constexpr Size kFirstPatience = 8;        // Poor rounds in a row.

// Two clusters merge if each is the other's nearest, and no other cluster comes nearer to them by
// that. So a known neighbour holds until it merges; the clusters that knew it then go stale.
//
// Searching for every stale cluster in every round would be cubic where many share one neighbour.
// So a round searches for a few in proportion to its merges, the most promising first, and for the
// end of one nearest-neighbour chain. That chain grows or ends in a merge, which bounds the rounds
// by a multiple of n.
//
// Smoothly spaced rows have few reciprocal pairs at a time, and come near that bound. After a run
// of such poor rounds, the clusters with the nearest neighbours are merged in a table of their own.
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
  void join(int a, int b, double height);
  void follow_chain();
  void make_round();
  void make_up_for_poor_round(std::size_t made);
  std::vector<Merge> lowest_merges();
  void search_next(int slot);

  DissimilarityTable& table_;
  std::vector<Cluster> clusters_;
  std::vector<Merge> merges_, round_;  // The second are not yet made in the table.
  Size poor_rounds_ = 0, patience_ = kFirstPatience;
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
// But two that know each other merge even if their searches rounded differently.
bool ReciprocalNeighbours::try_merge(int slot) {
  if (clusters_[slot].status != Status::Known) return false;
  const Nearest nearest = clusters_[slot].nearest;
  const Cluster& other = clusters_[nearest.slot];
  if (other.status != Status::Known) return false;
  if (other.nearest.slot != slot && other.nearest.value < nearest.value) return false;
  join(std::min(slot, nearest.slot), std::max(slot, nearest.slot), nearest.value);
  return true;
}

void ReciprocalNeighbours::join(int a, int b, double height) {
  round_.push_back({a, b, height, clusters_[a].size, clusters_[b].size});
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

void ReciprocalNeighbours::make_round() {
  if (!round_.empty()) table_.merge(round_);
  merges_.insert(merges_.end(), round_.begin(), round_.end());
  round_.clear();
}

// No cluster has a neighbour nearer than the last that it knew. So up to the least such distance
// among those that are left out, the others' own tree is part of the whole. The root is left to
// a round.
std::vector<Merge> ReciprocalNeighbours::lowest_merges() {
  std::vector<Waiting> live;
  for (int slot = 0; slot < static_cast<int>(clusters_.size()); ++slot) {
    const Cluster& cluster = clusters_[slot];
    if (cluster.status != Status::Gone) live.emplace_back(cluster.nearest.value, slot);
  }
  const std::size_t count = std::min(kPartSlots, live.size() - 1);
  std::partial_sort(live.begin(), live.begin() + static_cast<Size>(count) + 1, live.end());
  const bool takes_all = count + 1 == live.size();
  const double ceiling = takes_all ? HUGE_VAL : live[count].first;
  std::vector<int> slots(takes_all ? live.size() : count);
  for (std::size_t at = 0; at < slots.size(); ++at) slots[at] = live[at].second;
  std::sort(slots.begin(), slots.end());
  const std::unique_ptr<DissimilarityTable> part = table_.stored_part(slots);
  if (!part) return {};

  std::vector<double> sizes(slots.size());
  for (std::size_t at = 0; at < slots.size(); ++at) sizes[at] = clusters_[slots[at]].size;
  std::vector<Merge> tree = merge_reciprocal_neighbours(*part, sizes), lowest;
  if (takes_all) tree.pop_back();
  std::vector<bool> is_above(slots.size());
  for (const Merge& merge : tree) {
    is_above[merge.a] = is_above[merge.a] || is_above[merge.b] || merge.height > ceiling;
    if (!is_above[merge.a]) lowest.push_back({slots[merge.a], slots[merge.b], merge.height});
  }
  return lowest;
}

// An attempt that does not pay doubles the wait for the next.
void ReciprocalNeighbours::make_up_for_poor_round(std::size_t made) {
  const std::size_t few = std::min(kPartSlots, clusters_.size() - merges_.size()) / kPoorShare;
  poor_rounds_ = made < few ? poor_rounds_ + 1 : 0;
  if (poor_rounds_ < patience_) return;
  const ProgressPart standstill(1.0, 1.0);
  const std::vector<Merge> lowest = lowest_merges();
  poor_rounds_ = 0;
  patience_ = lowest.size() >= few ? 1 : 2 * patience_;

  // The table takes them by generations, which share no slot.
  std::map<int, std::size_t> depths;
  std::vector<std::vector<Merge>> generations;
  for (const Merge& merge : lowest) {
    const std::size_t depth = std::max(depths[merge.a], depths[merge.b]);
    depths[merge.a] = depth + 1;
    if (depth == generations.size()) generations.emplace_back();
    generations[depth].push_back(merge);
  }
  for (const std::vector<Merge>& generation : generations) {
    for (const Merge& merge : generation) join(merge.a, merge.b, merge.height);
    make_round();
  }
  const auto is_gone = [&](int slot) { return clusters_[slot].status == Status::Gone; };
  searched_.erase(std::remove_if(searched_.begin(), searched_.end(), is_gone), searched_.end());
}

std::vector<Merge> ReciprocalNeighbours::run() {
  for (double done = 0;;) {
    std::vector<int> rows = std::exchange(searched_, {});
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    // Each cluster that is left is searched for a few more times.
    const auto ahead = (kSearchesPerMerge + 2) * (clusters_.size() - merges_.size());
    const double before = done;
    done += (1 - done) * static_cast<double>(rows.size()) / static_cast<double>(ahead);
    const ProgressPart progress(before, done);
    const std::vector<Nearest> found = table_.find_nearest(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      clusters_[rows[at]].status = Status::Known;
      clusters_[rows[at]].nearest = found[at];
      clusters_[found[at].slot].followers.push_back(rows[at]);
    }

    for (const int row : rows) try_merge(row);
    follow_chain();
    const std::size_t earlier = merges_.size();
    if (earlier + round_.size() + 1 == clusters_.size()) {
      merges_.push_back(round_.front());
      return std::move(merges_);
    }
    make_round();
    make_up_for_poor_round(merges_.size() - earlier);

    const std::size_t most =
        searched_.size() + kSearchesPerMerge * (merges_.size() - earlier) + table_.batch_size();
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
