// Distances between rows. The result is float for float input, and otherwise double where the
// device has that. It lies on the device if any input does.
#pragma once

#include "pairwise/metrics.h"

namespace clstats {

// Among the rows of x, as a triangle.
Matrix distances(const Matrix& x, const Method& method);

// From each row of x to each row of y.
Matrix distances(const Matrix& x, const Matrix& y, const Method& method);

}  // namespace clstats
