#include "r/complex_pointer.h"

#include "runtime/error.h"

namespace clstats {
namespace {

// Saved objects hold this name, so it never changes.
SEXP complex_mark() { return Rf_install("clstats_complex"); }

}  // namespace

SEXP make_complex_pointer(SEXP metadata) {
  MARK_NOT_MUTABLE(metadata);
  return R_MakeExternalPtr(nullptr, metadata, complex_mark());
}

void refuse_complex(SEXP value) {
  if (TYPEOF(value) != EXTPTRSXP || R_ExternalPtrProtected(value) != complex_mark()) return;
  throw Error(ErrorKind::Type,
              "This operation does not take a complex matrix. Use Re(x) and Im(x) for its parts, "
              "or x[] for an R matrix.");
}

}  // namespace clstats
