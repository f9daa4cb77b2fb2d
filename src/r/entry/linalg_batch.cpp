// Entry points for batches, and for single matrices that are small. A batch arrives as a list of
// its pointer and the number of its members.
#include "elementwise/matern_batch.h"
#include "linalg/batch.h"
#include "r/boundary.h"

namespace clstats {
namespace {

Batch batch_from(SEXP list) {
  return {from_r<Matrix>(VECTOR_ELT(list, 0)), from_r<Size>(VECTOR_ELT(list, 1))};
}

// NULL for members that are too large, c(member, code, rcond) for a failure, and else a pointer.
SEXP batch_outcome(const std::optional<BatchResult>& result) {
  if (!result) return R_NilValue;
  if (!result->failure) return to_r(result->x);
  const MemberFailure& failure = *result->failure;
  return to_r(std::vector<double>{static_cast<double>(failure.member + 1),
                                  static_cast<double>(failure.code), failure.rcond});
}

SEXP cpp_cholesky_batch(SEXP a, Kind kind, bool spares) {
  return batch_outcome(cholesky_batch(batch_from(a), {kind, spares}));
}
CLSTATS_ENTRY(cpp_cholesky_batch);

SEXP cpp_solve_batch(SEXP a, SEXP b, double tol, Kind kind, bool spares) {
  const auto sides = b == R_NilValue ? std::nullopt : std::optional(batch_from(b));
  return batch_outcome(solve_batch(batch_from(a), sides, tol, {kind, spares}));
}
CLSTATS_ENTRY(cpp_solve_batch);

SEXP cpp_trsm_batch(SEXP t, bool lower, bool transposed, SEXP b, Kind kind, bool spares) {
  return batch_outcome(trsm_batch(batch_from(t), lower, transposed, batch_from(b), {kind, spares}));
}
CLSTATS_ENTRY(cpp_trsm_batch);

Matrix cpp_gemm_batch(SEXP a, bool trans_a, SEXP b, bool trans_b, Kind kind) {
  return gemm_batch(batch_from(a), trans_a, batch_from(b), trans_b, kind);
}
CLSTATS_ENTRY(cpp_gemm_batch);

Matrix cpp_matern_batch(const Matrix& d, double nearest, double farthest,
                        const std::vector<double>& alpha, const std::vector<double>& nu,
                        const std::vector<double>& phi, Kind kind) {
  return matern_batch(d, {nearest, farthest}, {alpha, nu, phi}, kind);
}
CLSTATS_ENTRY(cpp_matern_batch);

}  // namespace
}  // namespace clstats
