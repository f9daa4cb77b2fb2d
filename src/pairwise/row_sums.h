// The epilogue that reduces: sums along the rows of a lazy matrix, inside the tiled loop.
#pragma once

#include <optional>

#include "matrix/matrix.h"

namespace clstats {

// A new column of this kind: these rows of x, which start on a cell, times a column of `weights`,
// or of ones. There is none unless x is a short expression of one lazy matrix of few columns.
std::optional<Matrix> fused_row_sums(const Matrix& x, Range rows, const Matrix* weights, Kind kind);

}  // namespace clstats
