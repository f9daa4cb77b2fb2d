// Exact k nearest neighbours by brute force: the pairwise driver with the epilogue that selects the
// nearest, by filter and refine. The distances are never stored.
#pragma once

#include <array>
#include <limits>

#include "pairwise/metrics.h"

namespace clstats {

// Host matrices with a row for each query and k columns, nearest first.
struct Neighbours {
  Matrix indices;    // Integer: rows of the data, from 1.
  Matrix distances;  // Double.
};

// What narrows a search, or bends its distances. Each part may be left empty.
struct SearchTerms {
  // Rows beyond it are no neighbours, and a place that stays empty has the index kNoNeighbour.
  std::optional<double> radius;

  // For each query, the rows of the data that it passes over, from 0. This is quickest if queries
  // with the same rows lie together.
  std::vector<std::array<cl_int, 2>> excluded;

  // For each query and row. A pair's distance, which must be a sum of squares, is divided by the
  // sum of its two. That sum is at least 1.
  std::vector<double> query_divisors, data_divisors;
};

constexpr int kNoNeighbour = std::numeric_limits<cl_int>::max();

// Without `query`, the queries are the data's rows, and none is its own neighbour. Ties go to the
// lower index, and NA comes last. k is from 1 to the number of candidates.
Neighbours nearest_neighbours(const Matrix& data, const Matrix* query, Size k, const Metric& metric,
                              double p, const SearchTerms& terms = {});

}  // namespace clstats
