// Dissimilarities in host memory, for the clustering that runs there.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "cluster/hclust_table.h"

namespace clstats {

// A lower triangle of doubles.
class HostTriangle {
 public:
  // There is none if a distance is not finite.
  static std::optional<HostTriangle> prepare(const Clustering& task);

  // Element (i, j), for i > j, is column(j)[i].
  struct Column {
    double* values;
    Size offset;
    double& operator[](Size row) const { return values[offset + row]; }
  };
  Column column(Size j) const { return {values_, j * n_ - j * (j + 3) / 2 - 1}; }
  double& at(int i, int j) const { return column(std::min(i, j))[std::max(i, j)]; }

  // For a walk over `slots` that is at s. The rows of a merge run across the columns, where the
  // processor cannot foresee the addresses.
  void prefetch(const Merge& merge, const std::vector<int>& slots, std::size_t s) const {
    const int soon = slots[std::min(s + kPrefetchDistance, slots.size() - 1)];
    if (soon < merge.a) __builtin_prefetch(&at(merge.a, soon));
    if (soon < merge.b) __builtin_prefetch(&at(merge.b, soon));
  }
  static constexpr std::size_t kPrefetchDistance = 16;

 private:
  explicit HostTriangle(Matrix matrix)
      : matrix_(std::move(matrix)),
        values_(reinterpret_cast<double*>(matrix_.element(0))),
        n_(matrix_.rows()) {}

  Matrix matrix_;
  double* values_;
  Size n_;
};

// The Lance-Williams formula, for a cluster of `size` at `to_a` and `to_b` from the two that
// merge. Where hclust.cl has the linkage too, this gives the same.
inline double lance_williams(Linkage linkage, const Merge& merge, double to_a, double to_b,
                             double size) {
  const double a = merge.a_size, b = merge.b_size;
  double value = std::max(to_a, to_b);
  switch (linkage) {
    case Linkage::Centroid:
      return (a * to_a + b * to_b - a * b * merge.height / (a + b)) / (a + b);
    case Linkage::Median:
      return (to_a + to_b - merge.height / 2) / 2;
    case Linkage::Average:
      value = (a * to_a + b * to_b) / (a + b);
      break;
    case Linkage::McQuitty:
      value = (to_a + to_b) / 2;
      break;
    case Linkage::Ward:
      value = ((a + size) * to_a + (b + size) * to_b - size * merge.height) / (a + b + size);
      break;
    case Linkage::Single:
    case Linkage::Complete:
      break;
  }
  return std::isfinite(value) ? std::max(value, std::min(to_a, to_b)) : HUGE_VAL;
}

}  // namespace clstats
