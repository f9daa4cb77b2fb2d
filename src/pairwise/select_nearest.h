// Exact k nearest neighbours by brute force: the pairwise driver with the epilogue that selects the
// nearest, by filter and refine. The distances are never stored.
#pragma once

#include "pairwise/metrics.h"

namespace clstats {

// Host matrices with a row for each query and k columns, nearest first.
struct Neighbours {
  Matrix indices;    // Integer: rows of the data, from 1.
  Matrix distances;  // Double.
};

// Without `query`, the queries are the data's rows, and none is its own neighbour. Ties go to the
// lower index, and NA comes last. k is from 1 to the number of candidates.
Neighbours nearest_neighbours(const Matrix& data, const Matrix* query, Size k, const Metric& metric,
                              double p);

}  // namespace clstats
