#include "linalg/householder.h"

#include <algorithm>
#include <functional>

#include "linalg/strided_view.h"
#include "linalg/trsm.h"
#include "linalg/utils.h"

namespace clstats {
namespace {

// Compact WY: Q = I - V T V'. The inverse of T is the upper triangle of V'V with its diagonal
// halved (the UT transform), so a trsm takes the place of larft.
void apply_block_reflector(const Matrix& v, const Matrix& c, bool transposed) {
  const Size count = v.cols();
  const Matrix t_inverse = Matrix::allocate(v.kind(), count, count);
  gemm_resident({v, true}, {v}, t_inverse, 1, 0, Part::Symmetric);
  bind_views(v.context().kernel(linalg_program(v, "triangle"), "halve_diagonal"),
             StridedView(t_inverse))
      .launch_over(count);

  // Sizes are rounded up, so that the pool can hand out the same buffer again.
  const Matrix w = Matrix::allocate(v.kind(), count, round_up(c.cols(), 4 * kOuterBlock))
                       .block({0, count}, {0, c.cols()});
  gemm_trailing({v, true}, {c}, w, 1, 0);
  trsm({{t_inverse}, transposed}, {w});
  gemm_trailing({v}, {w}, c, -1, 1);
}

// `vectors_of` gives those rows and columns of the vectors.
void apply_in_blocks(Size count, const Matrix& c, bool transposed,
                     const std::function<Matrix(Range, Range)>& vectors_of) {
  const Size blocks = c.size() == 0 ? 0 : ceil_div(std::min(count, c.rows()), kOuterBlock);
  for (Size block = 0; block < blocks; ++block) {
    const Size first = (transposed ? block : blocks - 1 - block) * kOuterBlock;
    const Range rows{first, c.rows()};
    apply_block_reflector(vectors_of(rows, part(first, kOuterBlock, std::min(count, c.rows()))),
                          c.block(rows, {0, c.cols()}), transposed);
  }
}

}  // namespace

void apply_q(const Matrix& vectors, const Matrix& c, bool transposed) {
  apply_in_blocks(vectors.cols(), c, transposed,
                  [&](Range rows, Range cols) { return vectors.block(rows, cols); });
}

void apply_q_from_second_row(const Matrix& vectors, const Matrix& c) {
  apply_q(vectors, c.block({1, c.rows()}, {0, c.cols()}), false);
}

void apply_packed_q(const Matrix& packed, const Matrix& taus, const Matrix& c, bool transposed) {
  apply_in_blocks(taus.rows(), c, transposed, [&](Range rows, Range cols) {
    Matrix v = Matrix::allocate(c.kind(), round_up(rows.size(), 4 * kOuterBlock), cols.size())
                   .block({0, rows.size()}, {0, cols.size()});
    bind_views(c.context().kernel(linalg_program(c, "triangle"), "unpack_vectors"),
               StridedView(packed).block(rows, cols), rows.size(),
               StridedView(taus).column(cols, 0), StridedView(v))
        .launch_over(v.size());
    return v;
  });
}

}  // namespace clstats
