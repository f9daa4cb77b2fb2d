#include "linalg/householder.h"

#include <algorithm>
#include <functional>

#include "linalg/strided_view.h"
#include "linalg/trsm.h"

namespace clstats {
namespace {

// Q = I - V T V', and the inverse of T is the upper triangle of V'V with its diagonal halved.
void reflect_block(const Matrix& v, const Matrix& c, bool transposed) {
  const Size count = v.cols();
  const Matrix inverse = Matrix::allocate(v.kind(), count, count);
  gemm_resident({v, true}, {v}, inverse, 1, 0, Part::Symmetric);
  bind_grids(v.context().kernel(factor_program(v, "shape", 1), "halve_diagonal"), Grid(inverse))
      .launch_over(count);

  // Sizes are rounded up, so that the pool can hand out the same buffer again.
  const Matrix weights = Matrix::allocate(v.kind(), count, round_up(c.cols(), 4 * kOuterBlock))
                             .block({0, count}, {0, c.cols()});
  gemm_resident({v, true}, {c}, weights, 1, 0);
  solve_triangle({{inverse}, transposed}, {weights});
  gemm_resident({v}, {weights}, c, -1, 1);
}

// `vectors_of` gives those rows and columns of the vectors.
void reflect_all(Size count, const Matrix& c, bool transposed,
                 const std::function<Matrix(Range, Range)>& vectors_of) {
  const Size blocks = c.size() == 0 ? 0 : ceil_div(std::min(count, c.rows()), kOuterBlock);
  for (Size block = 0; block < blocks; ++block) {
    const Size first = (transposed ? block : blocks - 1 - block) * kOuterBlock;
    const Range rows{first, c.rows()};
    reflect_block(vectors_of(rows, part(first, kOuterBlock, std::min(count, c.rows()))),
                  c.block(rows, {0, c.cols()}), transposed);
  }
}

}  // namespace

void reflect(const Matrix& vectors, const Matrix& c, bool transposed) {
  reflect_all(vectors.cols(), c, transposed,
              [&](Range rows, Range cols) { return vectors.block(rows, cols); });
}

void reflect_packed(const Matrix& packed, const Matrix& betas, const Matrix& c, bool transposed) {
  reflect_all(betas.rows(), c, transposed, [&](Range rows, Range cols) {
    Matrix v = Matrix::allocate(c.kind(), round_up(rows.size(), 4 * kOuterBlock), cols.size())
                   .block({0, rows.size()}, {0, cols.size()});
    bind_grids(c.context().kernel(factor_program(c, "shape", 1), "unpack_vectors"),
               Grid(packed).block(rows, cols), rows.size(), Grid(betas).column(cols, 0), Grid(v))
        .launch_over(v.size());
    return v;
  });
}

}  // namespace clstats
