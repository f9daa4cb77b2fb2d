// Distance matrices: the pairwise driver with the epilogue that stores every distance.
#pragma once

#include "pairwise/driver.h"

namespace clstats {

// From each row of x to each row of y, or without y among the rows of x, as a packed triangle. The
// result lies on the device if any input does.
Matrix distances(const Matrix& x, const Matrix* y, const Metric& metric, double p);

// Its place and type.
Kind distance_kind(const Matrix& x, const Matrix& y);

// Fills a new matrix, which is not empty, with the driver's distances.
void store_distances(const Matrix& result, PairwiseDriver driver);

}  // namespace clstats
