// Inclusive scans (prefix sums, products and extremes), by reduce-then-scan.
#pragma once

#include <string>

#include "matrix/matrix.h"

namespace clstats {

// One column, in x's family: the reduction of each element and those before it. A sum of integers
// is integer, and NA where it overflows.
Matrix scan(const Matrix& x, const std::string& name);

}  // namespace clstats
