// The centroids of Ward's clusters, by slot. Each is the sum of a high part and a low one, which
// has what rounding took from the first. So the gaps within tight clusters far from the origin
// stay accurate.
#pragma once

#include "cluster/hclust_table.h"
#include "matrix/select.h"

namespace clstats {

class Centroids {
 public:
  // The centroids of sparse points stay sparse: together they never have more entries than those.
  static std::unique_ptr<Centroids> starting_at(const Matrix& points);
  virtual ~Centroids() = default;

  // A row for each slot. The second has each low column after its high one.
  virtual Matrix high_parts(const Index& slots) const = 0;
  virtual Matrix both_parts(const Index& slots) const = 0;

  struct Joined {
    double square;      // Of the distance between the two.
    double low_length;  // Of the new centroid.
  };

  // Makes merges that share no slot.
  virtual std::vector<Joined> merge(const std::vector<Merge>& merges) = 0;
};

}  // namespace clstats
