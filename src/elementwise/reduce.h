// Reductions (inst/kernels/elementwise/reductions): "sum", "mean", "prod", "min" and "max", and
// over all elements also "which.min" and "which.max".
#pragma once

#include <string>

#include "matrix/matrix.h"

namespace clstats {

// What there is a result for.
enum class Margin { Rows, Cols };

// One column, in x's family. An extreme has x's type, or is integer, and the others are real.
Matrix reduce(const Matrix& x, const std::string& name, Margin margin, bool na_rm);

// Sums of integers are exact. Without any value, an extreme and its position are NA.
double reduce_all(const Matrix& x, const std::string& name, bool na_rm);

// One column of this kind: the products of x's rows or columns with the vector `weights` (gemv).
Matrix weighted_sums(const Matrix& x, Margin margin, const Matrix& weights, Kind kind);

}  // namespace clstats
