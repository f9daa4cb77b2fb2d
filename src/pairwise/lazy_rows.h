// Reductions and products of some rows of a lazy matrix. A row's result does not depend on which
// others are asked for, so workers can share the rows out.
#pragma once

#include <string>

#include "matrix/matrix.h"

namespace clstats {

// As reduce() of elementwise/reduce.h, by rows.
Matrix reduce_lazy_rows(const Matrix& x, Range rows, const std::string& name, bool na_rm);

// As product() of tile/gemm.h, for a stored y.
Matrix multiply_lazy_rows(const Matrix& x, Range rows, const Matrix& y, DType type);

}  // namespace clstats
