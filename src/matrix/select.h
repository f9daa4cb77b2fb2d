// Gather, scatter and fill: reading and writing chosen elements, where the matrix lives.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// Indices from 0: a range, or else a list in which -1 stands for NA.
struct Index {
  Range range;
  std::vector<Size> list;

  Size size() const { return list.empty() ? range.size() : static_cast<Size>(list.size()); }
  Size operator[](Size k) const { return list.empty() ? range.begin + k : list[k]; }
};

// Every chosen row of every chosen column.
struct Selection {
  Index rows, cols;
};

inline Selection everything(const Matrix& x) { return {{{0, x.rows()}, {}}, {{0, x.cols()}, {}}}; }

// A new matrix in the same place as x. An NA index gives NA. `type` is x's own or a wider one.
Matrix gather(const Matrix& x, const Selection& selection, DType type);

// An Index on the device: `size` indices in `list`, or from `first` on if that is null.
struct DeviceIndex {
  Buffer list;
  Size first, size;
};

DeviceIndex upload_index(Context& context, const Index& index);

// gather(), for an x on the device.
Matrix gather(const Matrix& x, const DeviceIndex& rows, const DeviceIndex& cols);

// Writes `values`, recycled, through the write gate, widening x to `type` if that is wider. An NA
// index is skipped. No index may occur twice.
void assign(const Matrix& x, const Selection& selection, const Matrix& values, DType type);

// Sets every stored element of a new matrix to the one at `element`.
void fill(const Matrix& x, const char* element);
void fill_missing(const Matrix& x);

// A new host matrix of one element.
Matrix scalar_matrix(const Element& scalar, Context& context);

// A new matrix of `values`, recycled.
Matrix recycle(const Matrix& values, Kind kind, Size rows, Size cols);

}  // namespace clstats
