// Look-ahead: the next block of a factorisation is factored beside a part of the trailing update.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// What the choice of that part needs to know of the next block.
struct NextBlock {
  Range cols;
  Size units;             // The compute units that its panels must have, or 0 if they share.
  double column_seconds;  // About how long each of its columns takes.
};

// Calls `update` for the columns of `a` from the next block's to `end`, and `factor` once the next
// block's are done. Updating one column takes `column_flops`.
void update_and_factor(const Matrix& a, const NextBlock& next, Size end, double column_flops,
                       FunctionRef<void(Range)> update, FunctionRef<void()> factor);

}  // namespace clstats
