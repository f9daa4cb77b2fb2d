#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// Overwrites a square matrix with L, less its unit diagonal, and U. Returns the row, from 0, that
// each row in turn was exchanged with.
std::vector<cl_int> lu(const Matrix& a);

}  // namespace clstats
