// Entry points for complex matrices.
#include "elementwise/complex.h"

#include "r/complex_pointer.h"
#include "runtime/error.h"

namespace clstats {
namespace {

// Saved objects hold this name, so it never changes.
SEXP complex_mark() { return Rf_install("clstats_complex"); }

SEXP cpp_complex_pointer(SEXP notes) {
  MARK_NOT_MUTABLE(notes);
  return R_MakeExternalPtr(nullptr, notes, complex_mark());
}
CLSTATS_ENTRY(cpp_complex_pointer);

Rcpp::List cpp_complex_map(const std::string& name, SEXP parts, DType type, Size rows, Size cols) {
  const auto at = [parts](R_xlen_t k) { return from_r<Matrix>(VECTOR_ELT(parts, k)); };
  Rcpp::List out;
  for (const Matrix& x : complex_map(name, {at(0), at(1), at(2), at(3)}, type, rows, cols)) {
    out.push_back(Rcpp::RObject(to_r(x)));
  }
  return out;
}
CLSTATS_ENTRY(cpp_complex_map);

}  // namespace

void refuse_complex(SEXP value) {
  if (TYPEOF(value) != EXTPTRSXP || R_ExternalPtrProtected(value) != complex_mark()) return;
  throw Error(ErrorKind::Type,
              "This operation does not take a complex matrix. Use Re(x) and Im(x) for its parts, "
              "or x[] for an R matrix.");
}

}  // namespace clstats
