// Disjoint sets of rows (union-find with path halving). Each set is named by its lowest row.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace clstats {

class UnionFind {
 public:
  explicit UnionFind(int n) : parents_(n) { std::iota(parents_.begin(), parents_.end(), 0); }

  int size() const { return static_cast<int>(parents_.size()); }

  int find(int row) {
    while (parents_[row] != row) row = parents_[row] = parents_[parents_[row]];
    return row;
  }

  // Returns false if the rows were in one set already.
  bool unite(int a, int b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<int> parents_;
};

}  // namespace clstats
