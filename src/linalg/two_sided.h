// Blocked two-sided reduction by Householder reflectors: what sytrd and gebrd share.
//
// As in LAPACK's latrd and labrd, the matrix is not updated within a block of steps. It stands for
// a - U Y' - X V', where U and V hold the block's Householder vectors from the left and the right,
// and Y and X their products with the matrix. Two gemms then update the trailing matrix.
#pragma once

#include <functional>

#include "linalg/strided_view.h"

namespace clstats {

class TwoSidedReduction {
 public:
  // The Householder vectors from one side so far in this block, and their products.
  struct Side {
    StridedView vectors, products;
    Size count;
  };

  // For a `symmetric` matrix, V is U and X is Y.
  TwoSidedReduction(const Matrix& a, bool symmetric);

  // Calls `reduce_column` for each j in order, and updates the trailing matrix after each block.
  // The call adds one vector to each side, and counts it.
  void run(const std::function<void(Size j, Side& left, Side& right)>& reduce_column) const;

  // Brings column j of `a` up to date from row `from` on, and reflects it from row `top` on. Adds
  // the vector and its product to `own`, without counting them.
  void step(const StridedView& a, Size j, Size from, Size top, const Side& own,
            const Side& other) const;

  // product = product - (product' vector / 2) vector.
  void symmetric_correction(const StridedView& product, const StridedView& vector) const;

  // The Householder vectors, as columns. Those from the right leave the first row alone, and so
  // start at the second.
  const Matrix& left_vectors() const { return u_; }
  Matrix right_vectors() const { return v_.block({1, a_.rows()}, {0, a_.rows() - 1}); }

 private:
  void gemv(const StridedView& a, const StridedView& x, const StridedView& y, bool subtracts) const;

  Matrix a_, u_, y_, v_, x_;
  FittedProgram program_;
  Kernel& gemv_;
  Kernel& householder_vector_;
  Kernel& symmetric_correction_;
  Matrix scratch_;
};

}  // namespace clstats
