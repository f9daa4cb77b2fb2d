// A stable segmented radix sort, of the columns of a contiguous matrix on the device.
#pragma once

#include <optional>

#include "matrix/matrix.h"

namespace clstats {

struct Ordering {
  bool decreasing = false;
  bool missing_first = false;
};

// Contiguous device matrices of one shape. Each value may carry an integer tag.
struct Tagged {
  Matrix values;
  std::optional<Matrix> tags;
};

// New matrices like `x`.
Tagged allocate_tagged(const Matrix& x, bool with_tags);

// If only `out` has tags, it gets the positions that the values had in their columns, from 1.
void radix_sort(const Tagged& x, Ordering ordering, const Tagged& out);

// The device memory that it takes for a column, beside `x` and `out`.
Size radix_sort_bytes(Size length, DType type, bool with_tags);

}  // namespace clstats
