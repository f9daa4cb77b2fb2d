// Matrix products, for operands of any type, family and size.
#pragma once

#include "ops/tile.h"

namespace clstats {

// A matrix or its transpose, which is read in place.
struct Factor {
  Matrix x;
  bool transposed = false;

  Size rows() const { return transposed ? x.cols() : x.rows(); }
  Size cols() const { return transposed ? x.rows() : x.cols(); }
};

// A new matrix, alpha a b, of the real `type`. It lies on the device if a factor does.
Matrix product(const Factor& a, const Factor& b, DType type, double alpha = 1);

// c = alpha a b + beta c, through the write gate, which widens c to the real `type`. With beta = 0,
// c is not read. It may overlap the factors.
void gemm(const Factor& a, const Factor& b, const Matrix& c, DType type, double alpha, double beta);

}  // namespace clstats
