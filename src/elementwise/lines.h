// What sorts and scans share. They work on lines (rows or columns), which lie one after another on
// the device as the columns of a contiguous matrix.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// The kernels count the elements of a block in 32 bits.
constexpr Size kMostInBlock = 2048 * kMiB - 1;

// A block of columns, contiguous and on the device. For rows, `lines` is a view of the transpose.
Matrix stage_lines(const Matrix& lines, Range along, Range chosen);

// Visits whole lines, as many at a time as fit if each needs `bytes` of device memory, and at least
// one.
void for_each_batch(const Matrix& lines, Size bytes, FunctionRef<void(Range)> visit);

// Whether a work-group shares a tile in local memory. On a CPU a single work-item is faster, unless
// the "form" setting asks for the portable form.
bool shares_tiles(const Context& context);

// Whether the kernels may use the PTX of Volta and later cards, which that setting rules out too.
bool has_volta_ptx(const Context& context);

}  // namespace clstats
