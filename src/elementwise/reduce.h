// Reductions (inst/kernels/elementwise/reductions): "sum", "mean", "prod", "min" and "max", and
// over all elements also "which.min" and "which.max". What is reduced may be deferred, and a
// triangle is reduced where it lies.
#pragma once

#include <string>

#include "matrix/matrix.h"

namespace clstats {

// What there is a result for.
enum class Margin { Rows, Cols };

// An extreme has x's type, or is integer, and the others are real.
DType reduced_type(const Matrix& x, const std::string& name);

// One column of that type, in x's family.
Matrix reduce(const Matrix& x, const std::string& name, Margin margin, bool na_rm);

// Sums of integers are exact. Without any value, an extreme and its position are NA.
double reduce_all(const Matrix& x, const std::string& name, bool na_rm);

// Fills a new column with the products of x's rows or columns with the vector `weights` (gemv).
void weighted_sums(const Matrix& x, Margin margin, const Matrix& weights, const Matrix& out);

}  // namespace clstats
