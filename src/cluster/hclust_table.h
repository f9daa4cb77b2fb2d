// The dissimilarities between clusters, on the device or on the host. A cluster has a slot, which
// is one of its rows.
#pragma once

#include <memory>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// inst/kernels/cluster/hclust.cl knows these by their numbers.
enum class Linkage { Single, Complete, Average, McQuitty, Ward, Centroid, Median };

struct Nearest {
  double value = 0;
  int slot = -1;  // None.

  // Among equals the smallest row ^ slot wins. That is symmetric, so that tied slots pair off.
  bool is_nearer(const Nearest& other, int row) const {
    if (slot < 0 || other.slot < 0) return slot >= 0;
    return value < other.value || (value == other.value && (slot ^ row) < (other.slot ^ row));
  }
};

// The cluster in slot `b` joins that in slot `a`.
struct Join {
  int a, b;
  double height;
  double a_size = 1, b_size = 1;
};

class ClusterTable {
 public:
  virtual ~ClusterTable() = default;

  // For each of `rows`, which ascend, the nearest slot of another cluster.
  virtual std::vector<Nearest> find_nearest(const std::vector<int>& rows) = 0;

  // Makes joins that share no slot. Not for single linkage.
  virtual void join(const std::vector<Join>& joins) = 0;

  // Only for single linkage, where rows keep their slots: the cluster that each is in.
  virtual void regroup(const std::vector<int>& groups) = 0;

  // How many rows find_nearest() takes in about the time of one.
  virtual Size rows_at_once() const = 0;
};

// What a table is made from. Single linkage only reads the triangle, and the others copy it.
struct Clustering {
  Matrix triangle;
  Linkage linkage;
  bool squared;  // Whether the table holds the squares of the distances.
  std::vector<double> sizes;
};

bool fits_device(const Clustering& task);

// Both are null if a distance is not finite.
std::unique_ptr<ClusterTable> device_table(const Clustering& task);
std::unique_ptr<ClusterTable> host_table(const Clustering& task);

// Each returns the joins of n rows, children first. The last returns none if a distance is not
// finite.
std::vector<Join> join_spanning_tree(ClusterTable& table, int n);
std::vector<Join> join_reciprocal_pairs(ClusterTable& table, const std::vector<double>& sizes);
std::vector<Join> join_closest_pairs(const Clustering& task);

// Disjoint sets of rows, each named by its lowest.
class RowSets {
 public:
  explicit RowSets(int n);
  int find(int row);

  // Returns false if the rows were in one set already.
  bool unite(int a, int b);

 private:
  std::vector<int> parents_;
};

// Reports progress and lets the user interrupt, with `left` of n clusters left.
void report_clusters_left(Size left, Size n);

}  // namespace clstats
