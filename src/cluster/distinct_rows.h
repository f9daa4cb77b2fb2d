// A table's rows as points to search among. Equal rows become one point, because masses of ties
// defeat the filters of a search, and hold up rounds of merges.
#pragma once

#include "pairwise/select_nearest.h"

namespace clstats {

struct DistinctRows {
  // Rows are compared on the host, by their hashes. Each stays a point of its own unless all are
  // finite, and the metric puts equal rows at distance 0.
  DistinctRows(const Matrix& x, const Metric& metric, double p);

  Size count() const { return static_cast<Size>(first_rows.size()); }

  // In the order of their first rows. Dense ones are a new matrix, in double if the device has
  // that, and on the device if they leave it room. Tame ones that are lazy are a Sparse.
  Matrix points;
  std::vector<int> first_rows, copies;  // For each point.
  std::vector<int> point_of;            // For each row.

  // Whether their values are such that no distance can be NA, nor a sum of them overflow.
  bool is_tame = false;
};

// Whether x, which is finite and has a column, has at least so many distinct rows.
bool has_distinct_rows(const Matrix& x, Size least);

// For points of this size. Searches gather copies of them, and need room for their lists.
Place place_for_search(Context& context, Size bytes);

}  // namespace clstats
