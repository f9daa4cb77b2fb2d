// Greedy k-means++ (Arthur and Vassilvitskii, 2007). Rows are drawn in proportion to their squared
// distance from the nearest centre so far, and of several draws the one that lowers the sum of
// those most becomes a centre.
#pragma once

#include "cluster/kmeans_table.h"

namespace clstats {

class Seeding {
 public:
  // `squares` are those of the centres so far, recycled. `centre` is one more, or one of them.
  Seeding(KmeansTable& table, const Matrix& squares, const Matrix& centre);

  // The row that becomes the next centre, from kTrials numbers between 0 and 1. Nothing if every
  // row lies on a centre.
  std::optional<Size> add_centre(const double* uniforms);

 private:
  Size draw_row(double uniform) const;
  void keep_best(const Matrix& tried);

  KmeansTable& table_;
  Matrix trials_;  // Column `kept_` has the squares.
  Size kept_ = 0;
  std::vector<double> cumulative_;  // Their sums up to the end of each chunk.
};

}  // namespace clstats
