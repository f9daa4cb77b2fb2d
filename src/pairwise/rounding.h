// Packed rows rounded to fp16 or float for a filter (inst/kernels/pairwise/rounding.cl), and the
// bounds on what that does to their distances (docs/tensor-cores.md).
#pragma once

#include "pairwise/candidates.h"

namespace clstats {

struct RoundedRows {
  // `rows` are packed doubles. One that is not finite sets `failed`, which may be null.
  RoundedRows(const Matrix& rows, bool half, double scale, bool are_queries, const Buffer& failed);

  // The most device memory for a row.
  static Size bytes(Size columns);

  std::optional<Panels> halves;
  std::optional<Matrix> floats;
  Buffer norms;  // Of queries: the squared lengths of the rounded rows, in float.
};

// The largest squared length, which is NaN if any is. Without norms the rows have length 1.
double largest_norm(const PackedRows& packed);

// The power of two that brings the longer of two rows with these squared lengths just under 128.
// Nothing if that is too near the ends of double's range.
std::optional<double> rounding_scale(double x_norm, double y_norm);

// The errors of estimates from rows that were rounded at this scale, in the rows' own units.
Slack rounding_slack(bool half, Size columns, double scale);

Kernel& rounding_kernel(Context& context, bool half, const char* name);

}  // namespace clstats
