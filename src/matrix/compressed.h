// Compressed sparse lines (CSR or CSC, as the lines are rows or columns), and what the host does
// with them. They never change.
#pragma once

#include "matrix/select.h"

namespace clstats {

// Line k has the entries from starts[k] up to starts[k + 1], in increasing order of their indices.
// Each part is one contiguous column. Only the values are not integers.
struct Compressed {
  Matrix starts, indices, values;
  Size length;  // Of a line, zeros included.

  Size lines() const { return starts.rows() - 1; }
  Size entries() const { return values.rows(); }

  // The rest is for lines in host memory, whose values are doubles.
  Size start(Size line) const { return reinterpret_cast<const cl_int*>(starts.element(0))[line]; }
  Range entries_of(Range lines) const { return {start(lines.begin), start(lines.end)}; }
};

// Whether the parts are as described, so that no index leads outside them.
bool is_sound(const Compressed& x);

// The same matrix by its other lines: a counting sort.
Compressed crossing_lines(const Compressed& x);

// A copy of some lines. An NA index gives a line that is full of NA.
Compressed chosen_lines(const Compressed& x, const Index& index);

// The mean of each line, or the root of its sum of squares about its centre. Zeros count.
std::vector<double> line_means(const Compressed& x);
std::vector<double> line_norms(const Compressed& x, const std::vector<double>& centres);

// Of each line's values other than NA, zeros included, once they are rounded to the real `type`.
// The extremes of a line without any are NaN.
struct LineSummary {
  double sum, min, max;
  double nonzero;  // How many.
  double squares;  // Their sum, in units of the largest absolute value.
};
std::vector<LineSummary> line_summaries(const Compressed& x, DType type);

}  // namespace clstats
