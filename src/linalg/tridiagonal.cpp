#include "linalg/tridiagonal.h"

#include "linalg/two_sided.h"
#include "linalg/utils.h"

namespace clstats {

Tridiagonal tridiagonalise(const Matrix& a) {
  const TwoSidedReduction reduction(a, true);
  reduction.run([&](Size j, auto& left, auto& right) {
    const Range below{j + 1, a.rows()};
    reduction.step(StridedView(a), j, j, j + 1, left, right);
    reduction.symmetric_correction(left.products.column(below, left.count),
                                   left.vectors.column(below, left.count));
    right.count = ++left.count;
  });
  return {read_diagonal(a), read_diagonal(a, 1, 0), reduction.right_vectors()};
}

}  // namespace clstats
