// A strided view: a matrix with a row stride and a column stride, either of which may be negative.
#pragma once

#include <type_traits>

#include "matrix/matrix.h"

namespace clstats {

// As inst/kernels/linalg/strided_view.cl takes it. It does not own the matrix.
struct StridedView {
  const Buffer* buffer;
  Size offset, row_stride, col_stride;
  Size rows, cols;

  explicit StridedView(const Matrix& x)
      : buffer(&x.buffer()),
        offset(x.offset()),
        row_stride(1),
        col_stride(x.leading_dim()),
        rows(x.rows()),
        cols(x.cols()) {}

  StridedView block(Range part_rows, Range part_cols) const;
  StridedView column(Range part_rows, Size col) const { return block(part_rows, {col, col + 1}); }
  StridedView transposed() const;
  StridedView rows_reversed() const;
};

// Binds values in order, with each view as its four parameters.
template <typename... Values>
Kernel& bind_views(Kernel& kernel, const Values&... values) {
  kernel.bind();
  const auto bind_one = [&kernel](const auto& value) {
    if constexpr (std::is_same_v<decltype(value), const StridedView&>) {
      kernel.bind_more(*value.buffer, value.offset, value.row_stride, value.col_stride);
    } else {
      kernel.bind_more(value);
    }
  };
  (bind_one(values), ...);
  return kernel;
}

}  // namespace clstats
