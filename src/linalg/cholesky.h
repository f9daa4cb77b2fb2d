// The Cholesky factorisation (LAPACK's potrf), by recursive blocks of columns.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// Overwrites the lower triangle of a with L, where a = L L', and the rest with anything. Returns 0,
// or the order of the first leading minor that is not positive definite.
Size cholesky(const Matrix& a);

struct UpperCholesky {
  Matrix r;  // L', with zeros below it. It may be `a` itself.
  Size failed_minor;
};

// The same, for the factor as base R gives it.
UpperCholesky upper_cholesky(const Matrix& a);

}  // namespace clstats
