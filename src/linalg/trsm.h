// Triangular solves with many right-hand sides (BLAS's trsm), by recursive blocks: substitution in
// the diagonal blocks, and gemm for the rest.
#pragma once

#include "tile/gemm.h"

namespace clstats {

struct Triangle {
  GemmOperand matrix;
  bool lower;         // After transposing. The other side is not read.
  bool unit = false;  // Whether the diagonal counts as ones.
};

// Overwrites b with the solution of t x = b. Either may stand for its transpose.
void trsm(const Triangle& t, const GemmOperand& b);

// trsm() for a caller that solves many times, in the type and on the device of `like`.
class TriangularSolver {
 public:
  explicit TriangularSolver(const Matrix& like);

  void solve(const Triangle& t, const GemmOperand& b) const;

 private:
  FittedProgram program_;
  Size block_size_;
  Kernel& trsm_block_;
};

}  // namespace clstats
