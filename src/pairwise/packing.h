// Packing: rows of a matrix, converted and laid out for the tiled loop, as a blocked gemm packs its
// operands (inst/kernels/pairwise/packing.cl).
#pragma once

#include <map>

#include "tile/loop.h"

namespace clstats {

// What is done to the values on the way.
enum class Transform {
  None,
  Centre,      // One point is subtracted from all rows.
  Indicate,    // Whether each is non-zero.
  Normalise,   // Each row is scaled to length 1.
  Standardise  // The same, after taking out the row's own mean.
};

struct PackedRows {
  Matrix rows;
  Buffer norms;  // Of centred rows.
  Size non_finite_rows = 0;
  bool has_tiny = false;
};

// The point that rows are centred on, near the middle of y's. It depends on y alone, so that a
// pair's result does not depend on how the rows are split up.
Buffer find_centre(const Matrix& y, DType real);

// Packs blocks of one matrix, and keeps the last block's packings for the next request.
class RowPacker {
 public:
  // For each row, as in normalise.cl, where the middle two concern the mean.
  static constexpr Size kStatistics = 4;

  RowPacker(Matrix x, DType real, Buffer centre)
      : x_(std::move(x)), real_(real), centre_(std::move(centre)) {}

  PackedRows get(Range rows, Range cols, Transform transform);

 private:
  PackedRows pack(Range cols, Transform transform) const;
  PackedRows pack_normalised(bool without_mean);

  Matrix x_;
  DType real_;
  Buffer centre_;
  Range rows_, cols_;
  std::map<Transform, PackedRows> kept_;
  Buffer statistics_;  // Of `rows_`, for normalising them.
};

// Warns, as the binary method of stats::dist does, if some pair of rows has an infinity in a column
// where neither is NA. Without y, the pairs are those of x's rows.
void warn_of_infinities(const Matrix& x, const Matrix* y, DType real);

}  // namespace clstats
