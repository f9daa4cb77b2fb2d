// The LU factorisation with partial pivoting (LAPACK's getrf), by recursive blocks of columns.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct RowPermutation {
  std::vector<int> order;  // The original position of each row, from 0.
  bool odd;                // Whether the number of row interchanges is.
};

// Overwrites a square matrix with U, and with L less its unit diagonal.
RowPermutation lu(const Matrix& a);

}  // namespace clstats
