// Single linkage, which merges along a minimum spanning tree, by Boruvka's algorithm. In a round
// each cluster takes its shortest edge, which at least halves their number. Only equal edges can
// close a cycle.
//
// A row's nearest neighbour holds until it joins the row's cluster. A cluster with most of the rows
// sits the round out, since the others find the edges to it for less.
#include <algorithm>

#include "cluster/hclust_table.h"

namespace clstats {

std::vector<Merge> merge_spanning_tree(DissimilarityTable& table, UnionFind& sets) {
  const int n = sets.size();
  std::vector<Merge> merges;
  std::vector<int> labels(n);
  std::vector<Nearest> nearest(n);
  for (int row = 0; row < n; ++row) nearest[row].slot = row;
  for (double ahead = 1;; ahead *= 0.8) {
    std::vector<int> sizes(n), rows;
    for (int row = 0; row < n; ++row) ++sizes[labels[row] = sets.find(row)];
    const auto has_edge = [&](int row) {
      return nearest[row].slot >= 0 && sizes[labels[row]] <= n / 2;
    };
    for (int row = 0; row < n; ++row) {
      if (has_edge(row) && labels[row] == sets.find(nearest[row].slot)) rows.push_back(row);
    }
    const ProgressPart progress(1 - ahead, 1 - 0.8 * ahead);
    if (!rows.empty()) {
      table.relabel(labels);
      const std::vector<Nearest> found = table.find_nearest(rows);
      for (std::size_t at = 0; at < rows.size(); ++at) nearest[rows[at]] = found[at];
    }

    std::vector<int> shortest(n, -1);
    for (int row = 0; row < n; ++row) {
      int& best = shortest[labels[row]];
      if (has_edge(row) && (best < 0 || nearest[row].value < nearest[best].value)) best = row;
    }
    const std::size_t before = merges.size();
    for (const int row : shortest) {
      if (row >= 0 && sets.unite(row, nearest[row].slot)) {
        merges.push_back({row, nearest[row].slot, nearest[row].value});
      }
    }
    if (merges.size() == before) return merges;
    client().report_progress(1);
    client().check_interrupt();
  }
}

}  // namespace clstats
