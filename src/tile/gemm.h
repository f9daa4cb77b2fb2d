// Matrix products (gemm, syrk and gemv), for operands of any type, family and size. Small results
// use split-K, and operands in host memory are staged a block at a time.
#pragma once

#include "tile/loop.h"

namespace clstats {

// A matrix or its transpose, which is read in place.
struct GemmOperand {
  Matrix x;
  bool transposed = false;

  Size rows() const { return transposed ? x.cols() : x.rows(); }
  Size cols() const { return transposed ? x.rows() : x.cols(); }
  GemmOperand flipped() const { return {x, !transposed}; }
  GemmOperand block(Range rows, Range cols) const {
    return {transposed ? x.block(cols, rows) : x.block(rows, cols), transposed};
  }
};

// A new matrix, alpha a b, of the real type for `type`. It lies on the device if an operand does.
// Here and in gemm(), the operands may be deferred.
Matrix product(const GemmOperand& a, const GemmOperand& b, DType type, double alpha = 1);

// c = alpha a b + beta c, through the write gate, which widens c to the real type for `type`. With
// beta = 0, c is not read. It may overlap the operands.
void gemm(const GemmOperand& a, const GemmOperand& b, const Matrix& c, DType type, double alpha,
          double beta);

// What is needed of a result.
enum class Part {
  All,
  Lower,     // It is not wide, and what lies above the diagonal may become anything.
  Symmetric  // All of it, and it is symmetric before (unless beta is 0) and after.
};

// The same for strided device matrices of one real type, where c overlaps neither operand. It is a
// step of a larger operation, so it passes no gate and reports no progress.
void gemm_resident(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
                   double beta, Part part_of_c = Part::All);

// The same for a factorisation's update of the columns to come, which is made of int8 residues
// where it is large enough for that to pay, and is not in the background. Then it waits for the
// device, and takes spare memory.
void gemm_trailing(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
                   double beta, Part part_of_c = Part::All);

}  // namespace clstats
