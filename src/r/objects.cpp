#include "r/objects.h"

#include <cstring>
#include <map>

#include "matrix/copy.h"
#include "r/client.h"
#include "runtime/error.h"

namespace clstats {
namespace {

DType type_of_vector(SEXP values) {
  switch (TYPEOF(values)) {
    case LGLSXP:
      return DType::Logical;
    case INTSXP:
      return DType::Integer;
    case REALSXP:
      return DType::Double;
    default:
      throw Error(ErrorKind::Internal, "The values are neither numeric nor logical.");
  }
}

}  // namespace

// S4 inheritance is slow to look up, so each class is looked up once.
ObjectClass class_of(SEXP x) {
  if (Rf_isS4(x) == 0 || Rf_isObject(x) == 0) return ObjectClass::Foreign;
  static std::map<std::string, ObjectClass, std::less<>> known;
  const std::string_view name = CHAR(Rf_asChar(Rf_getAttrib(x, R_ClassSymbol)));
  const auto found = known.find(name);
  if (found != known.end()) return found->second;
  const auto passes = [x](const char* test) {
    return Rf_asLogical(protect_jumps([&] { return call_package(test, {x}); })) == TRUE;
  };
  const ObjectClass result = !passes("is_array")    ? ObjectClass::Foreign
                             : passes("is_vector")  ? ObjectClass::Vector
                             : passes("is_complex") ? ObjectClass::Complex
                                                    : ObjectClass::Matrix;
  return known[std::string(name)] = result;
}

SEXP named_element(SEXP list, const char* name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    if (std::strcmp(CHAR(STRING_ELT(names, k)), name) == 0) return VECTOR_ELT(list, k);
  }
  return R_NilValue;
}

Matrix borrow_vector(SEXP values, Size rows, Size cols, Context& context) {
  Matrix x = Matrix::borrow(context, type_of_vector(values), hold_vector(values), rows, cols);
  // An ALTREP vector may move its elements later.
  if (ALTREP(values) != 0) return copy_as(x, x.kind());
  MARK_NOT_MUTABLE(values);
  return x;
}

}  // namespace clstats
