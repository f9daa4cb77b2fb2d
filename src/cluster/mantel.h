// The cross-product of two symmetric matrices when one is permuted, for Mantel's test (1967).
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// x and y have one order and one real type. Each column p of `forward` is a permutation of 1 to
// that order, and `inverse` holds their inverses. The result is a new matrix of their shape and of
// x's kind, whose columns add up to the sums over i > j of x[p[i], p[j]] y[i, j]. Its elements do
// not depend on the blocks that the memory limit asks for.
Matrix permuted_products(const Matrix& x, const Matrix& y, const Matrix& forward,
                         const Matrix& inverse);

}  // namespace clstats
