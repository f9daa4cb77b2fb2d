// Entry points that skip R's rules for names and recycling. The commonest calls need none of them:
// their operands are bare, that is, two of our matrices or two of our vectors, without names. For
// any others these give NULL.
#include "elementwise/map.h"
#include "r/objects.h"
#include "r/wrapping.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

std::vector<Matrix> bare_pair(SEXP x, SEXP y) {
  const auto is_bare = [](SEXP object) {
    return is_own_object(object) && class_of(object) != ObjectClass::Complex &&
           stored_dimnames(address_slot(object)) == R_NilValue;
  };
  if (class_of(x) != class_of(y) || !is_bare(x) || !is_bare(y)) return {};
  return {from_r<Matrix>(address_slot(x)), from_r<Matrix>(address_slot(y))};
}

SEXP cpp_map_bare(const std::string& name, SEXP x, SEXP y) {
  const std::vector<Matrix> pair = bare_pair(x, y);
  if (pair.empty() || pair[0].rows() != pair[1].rows() || pair[0].cols() != pair[1].cols()) {
    return R_NilValue;
  }
  const DType type = promote(pair[0].type(), pair[1].type());
  return wrap_pointer(to_r(map(name, pair, type, pair[0].rows(), pair[0].cols())),
                      class_of(x) == ObjectClass::Vector);
}
CLSTATS_ENTRY(cpp_map_bare);

SEXP cpp_product_bare(SEXP x, bool x_transposed, SEXP y, bool y_transposed, double alpha) {
  const std::vector<Matrix> pair = bare_pair(x, y);
  if (pair.empty() || class_of(x) != ObjectClass::Matrix) return R_NilValue;
  const GemmOperand a{pair[0], x_transposed};
  const GemmOperand b{pair[1], y_transposed};
  if (a.cols() != b.rows()) return R_NilValue;
  return wrap_pointer(to_r(product(a, b, promote(a.x.type(), b.x.type()), alpha)), false);
}
CLSTATS_ENTRY(cpp_product_bare);

}  // namespace
}  // namespace clstats
