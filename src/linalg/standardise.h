// Centring and scaling for the principal components of a small matrix. scale() serves any matrix,
// but needs five programs where this needs one.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// For each column of a contiguous device matrix, the mean (or 0) and then the sum of squares about
// it. The caller must see whether they are in range.
std::vector<double> measure_columns(const Matrix& x, bool centres);

// Subtracts from each column the first of its two numbers, and divides it by the second.
void standardise_columns(const Matrix& x, const std::vector<double>& moments);

}  // namespace clstats
