// Element-wise functions of a sparse matrix, such as its rows' shares. They are lazy as it is, and
// cheap enough to compute anew for each block.
#pragma once

#include "matrix/select.h"

namespace clstats {

// Whether x is a sparse matrix or such a function of one.
bool is_from_sparse(const Matrix& x);

// Some rows of the whole of one, as another.
Matrix sparse_rows(const Matrix& x, const Index& rows);

}  // namespace clstats
