// Packing: rows of a matrix, converted and laid out for the tiled loop, as a blocked gemm packs its
// operands (inst/kernels/pairwise/packing.cl).
#pragma once

#include <map>

#include "tile/residues.h"

namespace clstats {

// What is done to the values on the way.
enum class Transform {
  None,
  Centre,       // One point is subtracted from all rows.
  ExpandLeft,   // Centred, then each value becomes three, for rows with NA: see expand.cl.
  ExpandRight,  // The same for the other side of the pairs.
  Total,        // Nothing, but each row is summed: to NaN, unless it is finite and not negative.
  Bound,        // Made safe to divide by: see bounds.cl.
  Indicate,     // Whether each is non-zero.
  Normalise,    // Each row is scaled to length 1.
  Standardise   // The same, after taking out the row's own mean.
};

struct PackedRows {
  Matrix rows;
  // Squared, of centred or indicated rows, or their totals, up to this slice's last column.
  Buffer norms;
  Size non_finite_rows = 0;  // At least, and not 0 if there are any.
  bool has_tiny = false;
  bool fits_int8 = false;  // Whether the finite values are such whole numbers.
};

// The point that rows are centred on, near the middle of y's. It depends on y alone, so that a
// pair's result does not depend on how the rows are split up.
Buffer find_centre(const Matrix& y, DType real);

// Packs blocks of one matrix, and keeps the last block's packings for the next request.
class RowPacker {
 public:
  // For each row, as in normalise.cl, where the middle two concern the mean.
  static constexpr Size kStatistics = 4;
  // A row is summed in parts of this width, as in packing.cl.
  static constexpr Size kPartColumns = 512;

  RowPacker(Matrix x, DType real, Buffer centre)
      : x_(std::move(x)), real_(real), centre_(std::move(centre)) {}

  // The slices of a block are asked for in order, from the first.
  PackedRows get(Range rows, Range cols, Transform transform);

  // What get() gave last, scaled and split for this many moduli.
  SplitRows split(Transform transform, Size moduli);

  // Drops what is kept.
  void release();

 private:
  PackedRows pack(Range cols, Transform transform, const Buffer& earlier_norms = nullptr) const;
  PackedRows expand(bool is_left);
  PackedRows pack_normalised(bool without_mean);

  Matrix x_;
  DType real_;
  Buffer centre_;
  Range rows_, cols_;
  std::map<Transform, PackedRows> kept_;
  std::optional<SplitRows> split_;  // Only one transform of a plan is multiplied.
  Buffer statistics_;               // Of `rows_`, for normalising them.
};

// Warns, as the binary method of stats::dist does, if some pair of rows has an infinity in a column
// where neither is NA. Without y, the pairs are those of x's rows.
void warn_of_infinities(const Matrix& x, const Matrix* y, DType real);

}  // namespace clstats
