// The methods whose joins can be found out of order, many in a round. The table does all the work
// that grows with the square of the rows. Here is only the record of who is nearest to whom.
#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

#include "cluster/hclust_table.h"

namespace clstats {
namespace {

constexpr Size kSearchesPerJoin = 3;

// Two clusters that are each other's nearest join, and no other cluster comes nearer to them by
// that. So a known neighbour holds until it joins something; the clusters that knew it go stale.
//
// Searching for every stale cluster in every round would be cubic where many share one neighbour.
// So a round searches for a few in proportion to its joins, the most promising first, and for the
// end of one chain of neighbours. That chain grows or ends in a join, which bounds the rounds by a
// multiple of n.
class ReciprocalPairs {
 public:
  ReciprocalPairs(ClusterTable& table, const std::vector<double>& sizes);
  std::vector<Join> run();

 private:
  enum class Status { Known, Stale, Searched, Gone };

  struct Cluster {
    double size;
    Status status = Status::Searched;
    Nearest nearest;
    int joins = 0;
    std::vector<int> followers;  // Those that found it nearest.
  };

  struct Link {
    int slot, joins;
  };

  bool try_join(int slot);
  void follow_chain();
  void search_next(int slot);

  ClusterTable& table_;
  std::vector<Cluster> clusters_;
  std::vector<Join> round_;
  std::vector<int> searched_;  // In the next round.
  std::vector<Link> chain_;
  // By the distance to the lost neighbour, which no other can beat.
  using Waiting = std::pair<double, int>;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> stale_;
};

ReciprocalPairs::ReciprocalPairs(ClusterTable& table, const std::vector<double>& sizes)
    : table_(table), clusters_(sizes.size()), searched_(sizes.size()) {
  for (std::size_t slot = 0; slot < sizes.size(); ++slot) clusters_[slot].size = sizes[slot];
  std::iota(searched_.begin(), searched_.end(), 0);
}

void ReciprocalPairs::search_next(int slot) {
  if (clusters_[slot].status != Status::Stale) return;
  clusters_[slot].status = Status::Searched;
  searched_.push_back(slot);
}

// Distances decide, not slots: among ties the neighbour may know of another that is just as near.
bool ReciprocalPairs::try_join(int slot) {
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
  for (const int joined : {a, b}) {
    ++clusters_[joined].joins;
    for (const int follower : std::exchange(clusters_[joined].followers, {})) {
      Cluster& cluster = clusters_[follower];
      if (cluster.status != Status::Known || cluster.nearest.slot != joined) continue;
      cluster.status = Status::Stale;
      stale_.emplace(cluster.nearest.value, follower);
    }
  }
  return true;
}

// Slot 0 is never given up, so a chain can always start there.
void ReciprocalPairs::follow_chain() {
  while (true) {
    while (!chain_.empty() && clusters_[chain_.back().slot].joins != chain_.back().joins) {
      chain_.pop_back();
    }
    if (chain_.empty()) chain_.push_back({0, clusters_[0].joins});
    const int end = chain_.back().slot;
    if (clusters_[end].status != Status::Known) return search_next(end);
    const int next = clusters_[end].nearest.slot;
    if (!try_join(end)) chain_.push_back({next, clusters_[next].joins});
  }
}

std::vector<Join> ReciprocalPairs::run() {
  const auto n = static_cast<Size>(clusters_.size());
  std::vector<Join> joins;
  while (true) {
    std::vector<int> rows = std::exchange(searched_, {});
    std::sort(rows.begin(), rows.end());
    const std::vector<Nearest> found = table_.find_nearest(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      clusters_[rows[at]].status = Status::Known;
      clusters_[rows[at]].nearest = found[at];
      clusters_[found[at].slot].followers.push_back(rows[at]);
    }

    round_.clear();
    for (const int row : rows) try_join(row);
    follow_chain();
    joins.insert(joins.end(), round_.begin(), round_.end());
    const Size left = n - static_cast<Size>(joins.size());
    if (left == 1) return joins;
    if (!round_.empty()) table_.join(round_);

    const std::size_t most =
        searched_.size() + kSearchesPerJoin * round_.size() + table_.rows_at_once();
    for (; !stale_.empty() && searched_.size() < most; stale_.pop()) {
      search_next(stale_.top().second);
    }
    report_clusters_left(left, n);
  }
}

}  // namespace

std::vector<Join> join_reciprocal_pairs(ClusterTable& table, const std::vector<double>& sizes) {
  return ReciprocalPairs(table, sizes).run();
}

// Single linkage joins along a minimum spanning tree. In a round each cluster takes its shortest
// edge (Boruvka), which at least halves their number. Only equal edges can close a cycle.
std::vector<Join> join_spanning_tree(ClusterTable& table, int n) {
  std::vector<Join> joins;
  RowSets sets(n);
  std::vector<int> groups(n);
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<Nearest> nearest(n);
  for (std::vector<int> rows = groups; !rows.empty();) {
    const std::vector<Nearest> found = table.find_nearest(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) nearest[rows[at]] = found[at];

    std::vector<int> shortest(n, -1);
    for (int row = 0; row < n; ++row) {
      int& best = shortest[groups[row]];
      if (best < 0 || nearest[row].value < nearest[best].value) best = row;
    }
    for (const int row : shortest) {
      if (row >= 0 && sets.unite(row, nearest[row].slot)) {
        joins.push_back({row, nearest[row].slot, nearest[row].value});
      }
    }

    const Size left = n - static_cast<Size>(joins.size());
    rows.clear();
    for (int row = 0; row < n && left > 1; ++row) {
      groups[row] = sets.find(row);
      if (groups[row] == sets.find(nearest[row].slot)) rows.push_back(row);
    }
    table.regroup(groups);
    report_clusters_left(left, n);
  }
  return joins;
}

}  // namespace clstats
