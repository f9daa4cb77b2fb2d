// Factorisations, solves and products of many small matrices at once (batched potrf, gesv, trsm and
// gemm). A work-group takes a whole member, checks included, so one small matrix is one launch too.
#pragma once

#include <optional>

#include "matrix/batch.h"

namespace clstats {

// `code` is the order of a leading minor that is not positive definite, the position of a zero
// pivot, -1 for values that are not finite, or -2 for a condition that fails its test.
struct MemberFailure {
  Size member;
  int code;
  double rcond;
};

// Members that fail are NA. Work stops at the first of them, unless the others are to be spared.
struct BatchResult {
  Matrix x;
  std::optional<MemberFailure> failure;
};

struct BatchRequest {
  Kind kind;  // Of the result, and real.
  bool spares;
};

// These give nothing if the members are so large that the blocked algorithms, which spread each one
// over the device, would be quicker, or if they are empty.

// The upper factors, from the upper triangles.
std::optional<BatchResult> cholesky_batch(const Batch& a, const BatchRequest& request);

// Without b, the inverses. A reciprocal condition number below `tol` is a failure.
std::optional<BatchResult> solve_batch(const Batch& a, const std::optional<Batch>& b, double tol,
                                       const BatchRequest& request);

// For determinants: a column for each member, of the pivots of that member over a unit, and then
// the unit with the sign of the permutation.
std::optional<BatchResult> pivots_batch(const Batch& a, const BatchRequest& request);

// `lower` is said of t before it is transposed.
std::optional<BatchResult> trsm_batch(const Batch& t, bool lower, bool transposed, const Batch& b,
                                      const BatchRequest& request);

// op(a) op(b), for members of any size.
Matrix gemm_batch(const Batch& a, bool trans_a, const Batch& b, bool trans_b, Kind kind);

}  // namespace clstats
