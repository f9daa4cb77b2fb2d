// What the factorisations share. They work in place, on new strided device matrices of a real type.
#pragma once

#include <functional>
#include <vector>

#include "matrix/select.h"

namespace clstats {

// The program of a file in inst/kernels/linalg, for x's type.
ProgramSpec linalg_program(const Matrix& x, const char* file);

// Has `build` make the program of this name: with PTX if that is `wanted`, and without if the
// driver refuses it, now or before.
FittedProgram with_ptx_if_it_builds(const Context& context, const char* name, bool wanted,
                                    const std::function<FittedProgram(bool with_ptx)>& build);

// The spacing of a real type's numbers above 1.
constexpr double machine_epsilon(DType type) { return type == DType::Float ? 0x1p-23 : 0x1p-52; }

// Where a recursive algorithm splits `count` columns: at a multiple of `unit`, near the middle, but
// after at most one outer block, so that most of the work is in a few large products.
constexpr Size kOuterBlock = 256;
Size split_point(Size count, Size unit, Size most = kOuterBlock);

// Keeps in step with the device, so that the user can follow and interrupt. The work is taken to be
// cubic.
void checkpoint(Context& context, Size done, Size all);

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
