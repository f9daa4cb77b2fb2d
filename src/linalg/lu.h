#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct Exchanges {
  std::vector<int> order;  // The original place of each row, from 0.
  bool odd;                // Whether their number is.
};

// Overwrites a square matrix with U, and with L less its unit diagonal.
Exchanges lu(const Matrix& a);

}  // namespace clstats
