// which(), by stream compaction: count, take the prefix sum, scatter.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// The positions, from 0, where a logical matrix is TRUE. With `keeps_na`, -1 for each NA too.
std::vector<Size> which(const Matrix& x, bool keeps_na);

}  // namespace clstats
