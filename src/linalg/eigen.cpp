#include "linalg/eigen.h"

#include <utility>

#include "linalg/bisection.h"
#include "linalg/lapack.h"
#include "linalg/tridiagonal_eigen.h"
#include "linalg/two_sided.h"

namespace clstats {

SymmetricEigen symmetric_eigen(const Matrix& a, bool with_vectors) {
  const Size n = a.rows();
  Reduced t = tridiagonalise(a);
  if (!with_vectors && solves_tridiagonal(a.context(), n)) {
    return {t.rescaled(bisect(a.context(), t.diagonal, t.off_diagonal, n)), {}};
  }
  if (!with_vectors) {
    lapack::sterf(n, t.diagonal.data(), t.off_diagonal.data());
    return {t.rescaled({t.diagonal.rbegin(), t.diagonal.rend()}), {}};
  }
  if (n <= kFewColumns) {
    const std::vector<double> vectors = lapack::steqr(n, t.diagonal.data(), t.off_diagonal.data());
    return {t.rescaled(t.diagonal), t.left_times(vectors, n)};
  }
  Eigenpairs pairs = tridiagonal_eigen(t.diagonal, t.off_diagonal, a.kind(), n);
  t.apply_left(pairs.vectors);
  return {t.rescaled(std::move(pairs.values)), pairs.vectors};
}

}  // namespace clstats
