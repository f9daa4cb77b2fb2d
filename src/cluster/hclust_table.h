// The dissimilarities between clusters, on the device or on the host. A cluster has a slot, which
// is one of its rows.
#pragma once

#include <memory>
#include <vector>

#include "cluster/union_find.h"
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

// The cluster in slot `b` merges into that in slot `a`.
struct Merge {
  int a, b;
  double height;
  double a_size = 1, b_size = 1;
};

class DissimilarityTable {
 public:
  virtual ~DissimilarityTable() = default;

  // For each of `rows`, which ascend, the nearest slot of another cluster, if it has one.
  virtual std::vector<Nearest> find_nearest(const std::vector<int>& rows) = 0;

  // Makes merges that share no slot. Not for single linkage.
  virtual void merge(const std::vector<Merge>& merges) = 0;

  // Only for single linkage, where rows keep their slots: the cluster that each is in.
  virtual void relabel(const std::vector<int>& labels) = 0;

  // How many rows find_nearest() takes in about the time of one.
  virtual Size batch_size() const = 0;

  // A table of these slots alone, which ascend, if that would be much quicker to merge in.
  virtual std::unique_ptr<DissimilarityTable> stored_part(const std::vector<int>& /*slots*/) {
    return nullptr;
  }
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
std::unique_ptr<DissimilarityTable> device_table(const Clustering& task);
std::unique_ptr<DissimilarityTable> host_table(const Clustering& task);

// Each returns the merges of n rows, children first. The last returns none if a distance is not
// finite. The first starts from `sets`, and joins them for as long as the table has neighbours.
std::vector<Merge> merge_spanning_tree(DissimilarityTable& table, UnionFind& sets);
std::vector<Merge> merge_reciprocal_neighbours(DissimilarityTable& table,
                                               const std::vector<double>& sizes);
std::vector<Merge> merge_closest_pairs(const Clustering& task);

}  // namespace clstats
