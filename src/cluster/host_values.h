// Small matrices as the host's vectors, column by column, and back.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

std::vector<double> read_doubles(const Matrix& x);
std::vector<int> read_integers(const Matrix& x);

// A new, contiguous matrix.
Matrix matrix_of(const std::vector<double>& values, Size rows, Kind kind);

}  // namespace clstats
