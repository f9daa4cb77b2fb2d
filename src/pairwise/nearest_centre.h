// The nearest centre to each of some rows, for one set of centres after another. The answer is that
// of direct sums of squares, with ties to the first centre.
//
// With tensor cores the rows are rounded to fp16 once, and each search is a filter and a refinement
// (inst/kernels/pairwise/strands.cl). Otherwise it is the neighbour search.
#pragma once

#include "pairwise/rounding.h"

namespace clstats {

class NearestCentre {
 public:
  // `rows` is a strided device matrix of finite values, in double if the device has that.
  explicit NearestCentre(Matrix rows) : rows_(std::move(rows)) {}

  // The most device memory that it takes for a row.
  static Size bytes(Context& context, Size columns, Size centres);

  // `centres` are finite, and of the rows' kind. The result is a column there, counting from 1.
  Matrix find(const Matrix& centres);

 private:
  std::optional<RoundedRows> round(const Matrix& centres);
  Matrix filter_and_refine(const Rates& rates, const Matrix& centres,
                           const RoundedRows& rounded) const;

  Matrix rows_;
  Buffer origin_;
  std::optional<RoundedRows> rounded_;
  double norm_ = 0, scale_ = 0;  // The largest squared length of a row, and that of `rounded_`.
};

}  // namespace clstats
