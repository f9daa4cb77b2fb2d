// What the factorisations share. They work in place, on new strided device matrices of a real
// type.
#pragma once

#include <vector>

#include "matrix/select.h"

namespace clstats {

// A view with any steps, as inst/kernels/linalg/strided_view.cl takes it. It does not own the
// matrix.
struct Grid {
  const Buffer* buffer;
  Size offset, down, across;
  Size rows, cols;

  explicit Grid(const Matrix& x)
      : buffer(&x.buffer()),
        offset(x.offset()),
        down(1),
        across(x.leading_dim()),
        rows(x.rows()),
        cols(x.cols()) {}

  Grid block(Range part_rows, Range part_cols) const;
  Grid column(Range part_rows, Size col) const { return block(part_rows, {col, col + 1}); }
  Grid transposed() const;
  Grid upside_down() const;
};

// Binds values in order, with each grid as its four parameters.
template <typename... Values>
Kernel& bind_grids(Kernel& kernel, const Values&... values) {
  kernel.bind();
  const auto bind_one = [&kernel](const auto& value) {
    if constexpr (std::is_same_v<decltype(value), const Grid&>) {
      kernel.bind_more(*value.buffer, value.offset, value.down, value.across);
    } else {
      kernel.bind_more(value);
    }
  };
  (bind_one(values), ...);
  return kernel;
}

// The program of a file in inst/kernels/factor, for x's type.
ProgramSpec factor_program(const Matrix& x, const char* file, Size group);

// Where a recursive algorithm splits `count` columns: at a multiple of `unit`, near the middle, but
// after at most one outer block, so that most of the work is in a few large products.
constexpr Size kOuterBlock = 256;
Size split_point(Size count, Size unit, Size most = kOuterBlock);

// Keeps in step with the device, so that the user can follow and interrupt. The work is taken to be
// cubic.
void pause_after(Context& context, Size done, Size all);

// Between a host vector and a matrix in column order.
Matrix from_values(const std::vector<double>& values, Kind kind);
std::vector<double> to_values(const Matrix& x);

// The diagonal that starts at (row, col): among the elements of x.flattened(), and its values.
Selection diagonal_of(const Matrix& x, Size row = 0, Size col = 0);
std::vector<double> read_diagonal(const Matrix& x, Size row = 0, Size col = 0);

Matrix zeros(Kind kind, Size rows, Size cols);

// Copies `values` into a view of the same size.
void overwrite(const Matrix& view, const Matrix& values);

// The rest becomes 0, or with `mirror` the mirror image.
void keep_triangle(const Matrix& x, bool lower, bool mirror);

}  // namespace clstats
