// The LU factorisation with partial pivoting (LAPACK's getrf), by recursive blocks of columns.
#pragma once

#include <optional>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct RowPermutation {
  std::vector<int> order;  // The original position of each row, from 0.
  bool odd;                // Whether the number of row interchanges is.
};

// Overwrites a square matrix with U, and with L less its unit diagonal.
RowPermutation lu(const Matrix& a);

// The right sides for solving with these factors, in their type: the rows of b, or of the identity,
// in this order. Four irregular columns follow, whose elements are at most `probe_size`.
Matrix sides_with_probes(const Matrix& factors, const std::vector<int>& order,
                         const std::optional<Matrix>& b, double probe_size);

}  // namespace clstats
