#include "linalg/eigen.h"

#include <utility>

#include "linalg/householder.h"
#include "linalg/lapack.h"
#include "linalg/tridiagonal.h"
#include "linalg/tridiagonal_eigen.h"
#include "linalg/utils.h"

namespace clstats {

SymmetricEigen symmetric_eigen(const Matrix& a, bool with_vectors) {
  keep_triangle(a, true, true);
  Tridiagonal t = tridiagonalise(a);
  if (!with_vectors) {
    lapack::sterf(a.rows(), t.diagonal.data(), t.off_diagonal.data());
    return {{t.diagonal.rbegin(), t.diagonal.rend()}, {}};
  }
  Eigenpairs pairs = tridiagonal_eigen(t.diagonal, t.off_diagonal, a.kind(), a.rows());
  apply_q_from_second_row(t.q, pairs.vectors);
  return {std::move(pairs.values), pairs.vectors};
}

}  // namespace clstats
