// Entry points for reductions and scans.
#include "elementwise/reduce.h"
#include "elementwise/scan.h"
#include "elementwise/subscripts.h"
#include "matrix/deferred.h"
#include "r/objects.h"
#include "r/wrapping.h"

namespace clstats {
namespace {

// These two give NULL for what R/dist-lazy.R does with a lazy matrix.
SEXP cpp_reduce(const Unsettled& x, const std::string& name, bool by_row, bool skip_missing) {
  if (is_lazy(x)) return R_NilValue;
  return to_r(reduce(x, name, by_row ? Margin::Rows : Margin::Cols, skip_missing));
}
CLSTATS_ENTRY(cpp_reduce);

SEXP cpp_reduce_all(const Unsettled& x, const std::string& name, bool skip_missing) {
  if (is_lazy(x) && name != "prod" && name.rfind("which", 0) != 0) return R_NilValue;
  return to_r(reduce_all(x, name, skip_missing));
}
CLSTATS_ENTRY(cpp_reduce_all);

// The calls of the group Summary whose value is just a reduction's, and NULL for the others.
SEXP cpp_real_summary(const std::string& name, SEXP values, SEXP na_rm) {
  const bool keeps_missing = TYPEOF(na_rm) == LGLSXP && XLENGTH(na_rm) == 1 && *LOGICAL(na_rm) == 0;
  if (!keeps_missing || XLENGTH(values) != 1 || !is_own_object(VECTOR_ELT(values, 0)) ||
      (name != "sum" && name != "prod" && name != "min" && name != "max"))
    return R_NilValue;
  SEXP pointer = address_slot(VECTOR_ELT(values, 0));
  const Unsettled x = from_r<Unsettled>(pointer);
  if (x.type() < DType::Float || x.size() == 0 || stored_metadata(pointer, "dist") != R_NilValue)
    return R_NilValue;
  return cpp_reduce_all(x, name, false);
}
CLSTATS_ENTRY(cpp_real_summary);

Matrix cpp_scan(const Matrix& x, const std::string& name) { return scan(x, name); }
CLSTATS_ENTRY(cpp_scan);

SEXP cpp_which(const Matrix& x, bool keeps_na) {
  const std::vector<Size> positions = which(x, keeps_na);
  SEXP out = allocate_vector(REALSXP, static_cast<Size>(positions.size()));
  std::transform(positions.begin(), positions.end(), REAL(out),
                 [](Size at) { return at < 0 ? NA_REAL : static_cast<double>(at + 1); });
  return out;
}
CLSTATS_ENTRY(cpp_which);

}  // namespace
}  // namespace clstats
