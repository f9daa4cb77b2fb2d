// Sums of rows by group, as R's rowsum(): the rows are gathered in the order of their groups, a
// block at a time, and each run is reduced.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// A row for each group, in x's family and type. `groups` numbers them from 1 to `count`, and leaves
// none out. A sum of integers is NA where it overflows.
Matrix group_sums(const Matrix& x, const std::vector<int>& groups, Size count, bool na_rm);

}  // namespace clstats
