// Inclusive scans (prefix sums, products and extremes), by reduce-then-scan or decoupled look-back.
#pragma once

#include <string>

#include "matrix/matrix.h"

namespace clstats {

// The reduction "sum", "prod", "min" or "max" of each element and those above it in its column. A
// sum of integers is integer, and NA where it overflows.
Matrix scan_columns(const Matrix& x, const std::string& name, Place place);

// The same over all elements: one column, in x's family.
inline Matrix scan(const Matrix& x, const std::string& name) {
  return scan_columns(x.flattened(), name, x.kind().place);
}

}  // namespace clstats
