// The eigenvalues of a symmetric tridiagonal matrix without its vectors, by bisection on the
// device.
#pragma once

#include <vector>

#include "runtime/context.h"

namespace clstats {

// The `wanted` largest, decreasing. The largest element is about 1.
std::vector<double> bisect(Context& context, const std::vector<double>& diagonal,
                           const std::vector<double>& off_diagonal, Size wanted);

}  // namespace clstats
