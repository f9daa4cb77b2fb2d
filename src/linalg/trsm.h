// Triangular solves and the Cholesky factorisation.
#pragma once

#include "tile/gemm.h"

namespace clstats {

struct Triangle {
  GemmOperand matrix;
  bool lower;         // After transposing. The other side is not read.
  bool unit = false;  // Whether the diagonal counts as ones.
};

// Overwrites b with the solution of t x = b. Either may stand for its transpose.
void solve_triangle(const Triangle& t, const GemmOperand& b);

// Overwrites the lower triangle of a with L, where a = L L', and the rest with anything. Returns 0,
// or the order of the first leading minor that is not positive definite.
Size cholesky(const Matrix& a);

}  // namespace clstats
