#include "linalg/bidiagonal.h"

#include "linalg/two_sided.h"
#include "linalg/utils.h"

namespace clstats {

Bidiagonal bidiagonalise(const Matrix& a) {
  const TwoSidedReduction reduction(a, false);
  reduction.run([&](Size j, auto& left, auto& right) {
    reduction.step(StridedView(a), j, j, j, left, right);
    ++left.count;
    reduction.step(StridedView(a).transposed(), j, j + 1, j + 1, right, left);
    ++right.count;
  });
  return {read_diagonal(a), read_diagonal(a, 0, 1), reduction.left_vectors(),
          reduction.right_vectors()};
}

}  // namespace clstats
