// Entry points for factorisations. A matrix named `work` is a new device matrix, and is
// overwritten.
#include "linalg/cholesky.h"
#include "linalg/eigen.h"
#include "linalg/householder.h"
#include "linalg/lu.h"
#include "linalg/qr.h"
#include "linalg/standardise.h"
#include "linalg/svd.h"
#include "linalg/trsm.h"
#include "linalg/utils.h"
#include "matrix/copy.h"
#include "r/boundary.h"

namespace clstats {
namespace {

// The order of the minor that is not positive definite, or 0, and the factor unless `work` is that.
SEXP cpp_cholesky(const Writable& work) {
  const UpperCholesky found = upper_cholesky(work);
  return list_of({to_r(static_cast<int>(found.failed_minor)),
                  found.r.shares_storage(work) ? R_NilValue : to_r(found.r)});
}
CLSTATS_ENTRY(cpp_cholesky);

void cpp_keep_triangle(const Writable& work, bool lower) { keep_triangle(work, lower, false); }
CLSTATS_ENTRY(cpp_keep_triangle);

// `lower` is said of t before it is transposed.
void cpp_solve_triangle(const Matrix& t, bool lower, bool transposed, bool unit,
                        const Writable& work) {
  t.context().require_same(work.context());
  trsm({{strided_as(t, work.kind()), transposed}, lower != transposed, unit}, {work});
}
CLSTATS_ENTRY(cpp_solve_triangle);

SEXP cpp_lu(const Writable& work) {
  const RowPermutation found = lu(work);
  return list_of({to_r(found.order), to_r(found.odd)});
}
CLSTATS_ENTRY(cpp_lu);

// `order` counts from 1.
Matrix cpp_lu_sides(const Matrix& factors, const std::vector<double>& order, SEXP sides,
                    double probe_size) {
  std::optional<Matrix> b;
  if (!Rf_isNull(sides)) b = from_r<Matrix>(sides);
  std::vector<cl_int> rows;
  rows.reserve(order.size());
  for (const double row : order) rows.push_back(static_cast<cl_int>(row) - 1);
  if (b) factors.context().require_same(b->context());
  return sides_with_probes(factors, rows, b, probe_size);
}
CLSTATS_ENTRY(cpp_lu_sides);

SEXP cpp_qr(const Writable& work, double tolerance) {
  const Qr found = qr(work, tolerance);
  return list_of({to_r(to_values(found.taus)),
                  to_r(std::vector<int>(found.pivot.begin(), found.pivot.end())),
                  to_r(static_cast<int>(found.rank))});
}
CLSTATS_ENTRY(cpp_qr);

void cpp_reflect(const Matrix& packed, const std::vector<double>& taus, bool transposed,
                 const Writable& work) {
  packed.context().require_same(work.context());
  apply_packed_q(strided_as(packed, work.kind()), from_values(taus, work.kind()), work, transposed);
}
CLSTATS_ENTRY(cpp_reflect);

SEXP vectors_or_null(const std::optional<Matrix>& x) { return x ? to_r(*x) : R_NilValue; }

SEXP cpp_eigen(const Writable& work, bool with_vectors) {
  const SymmetricEigen found = symmetric_eigen(work, with_vectors);
  return list_of({to_r(found.values), vectors_or_null(found.vectors)});
}
CLSTATS_ENTRY(cpp_eigen);

SEXP cpp_svd(const Writable& work, Size nu, bool with_v) {
  const Svd found = svd(work, nu, with_v);
  return list_of({to_r(found.values), vectors_or_null(found.u), vectors_or_null(found.v)});
}
CLSTATS_ENTRY(cpp_svd);

SEXP cpp_measure_columns(const Matrix& work, bool centres) {
  return to_r(measure_columns(work, centres));
}
CLSTATS_ENTRY(cpp_measure_columns);

void cpp_standardise_columns(const Writable& work, const std::vector<double>& moments) {
  standardise_columns(work, moments);
}
CLSTATS_ENTRY(cpp_standardise_columns);

}  // namespace
}  // namespace clstats
