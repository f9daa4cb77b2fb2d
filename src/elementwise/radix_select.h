// Order statistics of all elements by radix selection, which moves nothing and takes any size.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// The values with these `ranks`, which count from 0, ascend, and stop short of the missing values.
// The elements are read again for every 16 of them.
std::vector<double> radix_select(const Matrix& x, const std::vector<Size>& ranks);

}  // namespace clstats
