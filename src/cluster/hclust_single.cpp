// Single linkage, which merges along a minimum spanning tree, by Boruvka's algorithm. In a round
// each cluster takes its shortest edge, which at least halves their number. Only equal edges can
// close a cycle.
#include <numeric>

#include "cluster/hclust_table.h"
#include "cluster/union_find.h"

namespace clstats {

std::vector<Merge> merge_spanning_tree(DissimilarityTable& table, int n) {
  std::vector<Merge> merges;
  UnionFind sets(n);
  std::vector<int> labels(n);
  std::iota(labels.begin(), labels.end(), 0);
  std::vector<Nearest> nearest(n);
  for (std::vector<int> rows = labels; !rows.empty();) {
    const std::vector<Nearest> found = table.find_nearest(rows);
    for (std::size_t at = 0; at < rows.size(); ++at) nearest[rows[at]] = found[at];

    std::vector<int> shortest(n, -1);
    for (int row = 0; row < n; ++row) {
      int& best = shortest[labels[row]];
      if (best < 0 || nearest[row].value < nearest[best].value) best = row;
    }
    for (const int row : shortest) {
      if (row >= 0 && sets.unite(row, nearest[row].slot)) {
        merges.push_back({row, nearest[row].slot, nearest[row].value});
      }
    }

    const Size left = n - static_cast<Size>(merges.size());
    rows.clear();
    for (int row = 0; row < n && left > 1; ++row) {
      labels[row] = sets.find(row);
      if (labels[row] == sets.find(nearest[row].slot)) rows.push_back(row);
    }
    table.relabel(labels);
    report_clusters_left(left, n);
  }
  return merges;
}

}  // namespace clstats
