// Reading and making the compressed rows of a sparse matrix on the host.
#pragma once

#include <vector>

#include "matrix/compressed.h"

namespace clstats {

// Calls visit(column, value) in the order of the columns. Stored zeros are passed over.
template <typename Visit>
void for_each_nonzero(const Compressed& rows, Size row, const Visit& visit) {
  const Range entries = rows.entries_of({row, row + 1});
  for (Size at = entries.begin; at < entries.end; ++at) {
    const double value = *reinterpret_cast<const double*>(rows.values.element(at));
    if (value != 0) visit(*reinterpret_cast<const cl_int*>(rows.indices.element(at)), value);
  }
}

class SparseRowWriter {
 public:
  SparseRowWriter(Kind kind, Size cols) : kind_(kind.at(Place::Host)), cols_(cols) {}

  // In the order of the columns. A zero is not stored.
  void add(Size column, double value) {
    if (value == 0) return;
    indices_.push_back(static_cast<cl_int>(column));
    values_.push_back(value);
  }
  void end_row();

  // A new sparse matrix of that type.
  Matrix result() const;

 private:
  Kind kind_;
  Size cols_;
  std::vector<cl_int> starts_{0}, indices_;
  std::vector<double> values_;
};

// A sparse matrix, or an element-wise function of one, as compressed rows that hold its very
// values. They are shared if it has such rows, and otherwise computed a block at a time.
Compressed compressed_values(const Matrix& x);

}  // namespace clstats
