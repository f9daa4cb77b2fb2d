// Entry points for complex matrices.
#include "elementwise/complex.h"
#include "r/complex_pointer.h"
#include "r/wrapping.h"

namespace clstats {
namespace {

SEXP cpp_wrap_complex(SEXP prototype, SEXP metadata) {
  return wrap_complex_pointer(prototype, make_complex_pointer(metadata));
}
CLSTATS_ENTRY(cpp_wrap_complex);

SEXP cpp_complex_map(const std::string& name, SEXP parts, DType type, Size rows, Size cols) {
  const auto at = [parts](R_xlen_t k) { return from_r<Matrix>(VECTOR_ELT(parts, k)); };
  ListBuilder out;
  for (const Matrix& x : complex_map(name, {at(0), at(1), at(2), at(3)}, type, rows, cols)) {
    out.add(to_r(x));
  }
  return out.list();
}
CLSTATS_ENTRY(cpp_complex_map);

}  // namespace
}  // namespace clstats
