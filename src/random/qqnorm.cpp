#include "random/qqnorm.h"

namespace clstats {

Matrix normal_scores(Kind kind, Size n, double shift, double scale) {
  Matrix out = Matrix::allocate(kind, n, 1, Layout::Dense, "Plot a sample of the values.");
  const DType real = kind.type;
  kind.context->kernel(ProgramSpec().add("random/qqnorm").define("REAL", real), "normal_scores")
      .bind(out.buffer(), n, Real{real, n <= 10 ? 0.375 : 0.5}, Real{real, shift},
            Real{real, scale})
      .launch_over(n);
  return out;
}

}  // namespace clstats
