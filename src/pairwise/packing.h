// Rows of a matrix, laid out for the tiled loop of distances (inst/kernels/pairwise/packing.cl).
#pragma once

#include <map>

#include "tile/loop.h"

namespace clstats {

enum class Values {
  Raw,
  Centred,
  Indicators,
  Directions,        // Each row scaled to length 1.
  CentredDirections  // The same, after taking out the row's own mean.
};

struct Panel {
  Matrix rows;
  Buffer norms;  // Of centred rows.
  Size non_finite_rows = 0;
  bool has_tiny = false;
};

// The point that rows are centred on, near the middle of y's. It depends on y alone, so that a
// pair's result does not depend on how the rows are split up.
Buffer find_centre(const Matrix& y, DType real);

// Packs blocks of one matrix, and keeps the last block's panels for the next request.
class PanelSource {
 public:
  PanelSource(Matrix x, DType real, Buffer centre)
      : x_(std::move(x)), real_(real), centre_(std::move(centre)) {}

  Panel get(Range rows, Range cols, Values values);

 private:
  Panel pack(Range cols, Values values) const;
  Panel pack_directions(bool without_mean);

  Matrix x_;
  DType real_;
  Buffer centre_;
  Range rows_, cols_;
  std::map<Values, Panel> kept_;
  Buffer row_facts_;  // What directions.cl has learnt of `rows_`.
};

// Warns, as the binary method of stats::dist does, if some pair of rows has an infinity in a column
// where neither is NA. Without y, the pairs are those of x's rows.
void warn_of_infinities(const Matrix& x, const Matrix* y, DType real);

}  // namespace clstats
