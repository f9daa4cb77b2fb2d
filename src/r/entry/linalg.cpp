// Entry points for factorisations. A matrix named `work` is a new device matrix, and is
// overwritten.
#include "linalg/householder.h"
#include "linalg/lu.h"
#include "linalg/qr.h"
#include "linalg/spectral.h"
#include "linalg/strided_view.h"
#include "linalg/trsm.h"
#include "matrix/copy.h"
#include "r/boundary.h"

namespace clstats {
namespace {

double cpp_cholesky(const Matrix& work) { return static_cast<double>(cholesky(work)); }
CLSTATS_ENTRY(cpp_cholesky);

void cpp_keep_triangle(const Matrix& work, bool lower) { keep_triangle(work, lower, false); }
CLSTATS_ENTRY(cpp_keep_triangle);

// `lower` is said of t before it is transposed.
void cpp_solve_triangle(const Matrix& t, bool lower, bool transposed, bool unit,
                        const Matrix& work) {
  t.context().require_same(work.context());
  solve_triangle({{strided_as(t, work.kind()), transposed}, lower != transposed, unit}, {work});
}
CLSTATS_ENTRY(cpp_solve_triangle);

SEXP cpp_lu(const Matrix& work) {
  const Exchanges found = lu(work);
  return list_of({to_r(found.order), to_r(found.odd)});
}
CLSTATS_ENTRY(cpp_lu);

SEXP cpp_qr(const Matrix& work, double tolerance) {
  const Qr found = qr(work, tolerance);
  return list_of({to_r(to_values(found.betas)),
                  to_r(std::vector<int>(found.pivot.begin(), found.pivot.end())),
                  to_r(static_cast<int>(found.rank))});
}
CLSTATS_ENTRY(cpp_qr);

void cpp_reflect(const Matrix& packed, const std::vector<double>& betas, bool transposed,
                 const Matrix& work) {
  packed.context().require_same(work.context());
  reflect_packed(strided_as(packed, work.kind()), from_values(betas, work.kind()), work,
                 transposed);
}
CLSTATS_ENTRY(cpp_reflect);

SEXP cpp_spectrum(const Matrix& work, bool symmetric, bool with_vectors) {
  const Spectrum found =
      symmetric ? symmetric_eigen(work, with_vectors) : singular_values(work, with_vectors);
  const auto pointer = [](const std::optional<Matrix>& x) { return x ? to_r(*x) : R_NilValue; };
  return list_of({to_r(found.values), pointer(found.left), pointer(found.right)});
}
CLSTATS_ENTRY(cpp_spectrum);

}  // namespace
}  // namespace clstats
