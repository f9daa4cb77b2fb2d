// The table that k-means passes over, by blocks of rows, and the sums by cluster of such a pass
// (inst/kernels/cluster/kmeans.cl). No result depends on the blocks.
#pragma once

#include "cluster/host_values.h"
#include "matrix/select.h"
#include "pairwise/nearest_centre.h"

namespace clstats {

class KmeansTable {
 public:
  static constexpr Size kTrials = 8, kChunk = kCell;  // Of seeding. Blocks are whole chunks.

  struct Block {
    Range rows;
    Matrix values;  // Strided, and of the table's kind().
    NearestCentre nearest;

    // Binds BLOCK_PARAMETERS first.
    Kernel& bind(Kernel& kernel) const;
  };

  // Sizes the blocks for k centres. They stay on the device if all fit, and x is dense or just one.
  KmeansTable(const Matrix& x, Size k);

  Size rows() const { return x_.rows(); }
  Size cols() const { return x_.cols(); }

  // On the device, and in double if it has that.
  Kind kind() const { return kind_; }

  // Where a few values for each row are kept.
  Kind column_kind(DType type) const { return kind_.at(columns_place_).of(type); }

  // Reports the progress of the pass, and lets the user interrupt.
  void for_each_block(FunctionRef<void(Block&)> visit);

  // A contiguous matrix of kind().
  Matrix take(const std::vector<Size>& chosen) const;

 private:
  Matrix x_;
  Kind kind_;
  Place columns_place_;
  Size block_rows_;
  std::vector<std::optional<Block>> kept_;  // Empty if they pass through.
};

class ClusterSums {
 public:
  ClusterSums(Kind kind, Size k, Size cols, Size all_rows);

  // The device memory that add() takes for a row.
  static Size bytes(Size k, Size cols);

  // Takes the next `rows`. Both matrices are strided, on the device, and start at whole chunks.
  void add(Range rows, const Matrix& values, const Matrix& labels);

  // Once all rows are in.
  const Matrix& sums() const { return sums_; }
  std::vector<int> sizes() const;
  Matrix means() const;

 private:
  Size all_rows_;
  Matrix sums_;
  Buffer unfinished_, sizes_;
};

Kernel& kmeans_kernel(Kind kind, const char* name);

}  // namespace clstats
