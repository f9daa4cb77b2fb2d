// Sorting, ordering and ranking within each column, in batches of columns. A view of the transpose
// serves for rows. The results are new matrices, in `place`.
#pragma once

#include <cstdint>
#include <vector>

#include "elementwise/radix_sort.h"

namespace clstats {

// Whether the device has room to sort a column of x, which the functions below need.
bool can_sort_columns(const Matrix& x);

Matrix sort_columns(const Matrix& x, Ordering ordering, Place place);

struct SortKey {
  Matrix values;
  Ordering ordering;
};

// The positions, from 1, that sort by the first key, then its ties by the next, and so on. Ties in
// all of them keep their order.
Matrix order_columns(const std::vector<SortKey>& keys, Place place);

// R's `ties.method`, in R's order.
enum class Ties : std::uint8_t { Average, First, Last, Max, Min };

// Averages need a real `kind`. Missing values get ranks of their own, or with `keeps_missing` NA.
Matrix rank_columns(const Matrix& x, Ties ties, bool missing_first, bool keeps_missing, Kind kind);

// The elements that would be at `positions` of each sorted column, from 1, with missing values
// last. `positions` has a column for each of x, or one for all. The result is on the host.
Matrix order_statistics(const Matrix& x, const Matrix& positions);

// The same choice from columns as they are, between contiguous device matrices.
void take_from_columns(const Matrix& x, const Matrix& positions, const Matrix& out);

}  // namespace clstats
