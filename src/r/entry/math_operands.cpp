// Entry point that describes the operands of a call, for gather_operands() in R/math-operands.R. In
// R this would take longer than a small operation does.
#include <array>

#include "r/boundary.h"
#include "r/objects.h"
#include "r/wrapping.h"
#include "runtime/error.h"

namespace clstats {
namespace {

bool is_plain_values(SEXP x) {
  const bool numbers = TYPEOF(x) == LGLSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == REALSXP;
  return numbers && Rf_isObject(x) == 0 && Rf_length(Rf_getAttrib(x, R_DimSymbol)) <= 2;
}

SEXP record(std::array<const char*, 5> names) { return Rf_mkNamed(VECSXP, names.data()); }

// R values are borrowed as they are.
SEXP describe_operand(SEXP x, Context& context) {
  const Rcpp::Shield<SEXP> operand(record({"address", "is_matrix", "shape", "labels", ""}));
  const bool own = is_own_object(x);
  const bool is_matrix = own ? class_of(x) != ObjectClass::Vector : Rf_isMatrix(x) != 0;
  SET_VECTOR_ELT(operand, 0,
                 own ? address_slot(x)
                     : to_r(borrow_vector(x, is_matrix ? Rf_nrows(x) : XLENGTH(x),
                                          is_matrix ? Rf_ncols(x) : 1, context)));
  SET_VECTOR_ELT(operand, 1, Rf_ScalarLogical(is_matrix ? TRUE : FALSE));
  const Matrix values = from_r<Matrix>(VECTOR_ELT(operand, 0));
  double* shape = REAL(SET_VECTOR_ELT(operand, 2, Rf_allocVector(REALSXP, 2)));
  shape[0] = static_cast<double>(values.rows());
  shape[1] = static_cast<double>(values.cols());

  if (own || is_matrix) {
    SET_VECTOR_ELT(operand, 3,
                   own ? stored_dimnames(address_slot(x)) : Rf_getAttrib(x, R_DimNamesSymbol));
  } else if (Rf_getAttrib(x, R_NamesSymbol) != R_NilValue) {
    SEXP labels = SET_VECTOR_ELT(operand, 3, Rf_allocVector(VECSXP, 2));
    SET_VECTOR_ELT(labels, 0, Rf_getAttrib(x, R_NamesSymbol));
  }
  return operand;
}

// At least one of `values` is an object of this package. The result is NULL if another is neither
// that nor plain numbers. `type` leaves R's doubles out, and `widening` is the context if they
// would make it real.
SEXP cpp_operands(SEXP values) {
  const R_xlen_t count = XLENGTH(values);
  Context* context = nullptr;
  for (R_xlen_t k = 0; k < count; ++k) {
    SEXP x = VECTOR_ELT(values, k);
    if (is_own_object(x)) {
      context = &from_r<Matrix>(address_slot(x)).context();
    } else if (!is_plain_values(x)) {
      return R_NilValue;
    }
  }
  if (context == nullptr) throw Error(ErrorKind::Internal, "No operand belongs to a context.");

  const Rcpp::Shield<SEXP> out(record({"each", "addresses", "type", "widening", ""}));
  SEXP each = SET_VECTOR_ELT(out, 0, Rf_allocVector(VECSXP, count));
  SEXP addresses = SET_VECTOR_ELT(out, 1, Rf_allocVector(VECSXP, count));
  DType type = DType::Logical;
  bool has_doubles = false;
  for (R_xlen_t k = 0; k < count; ++k) {
    SEXP operand = SET_VECTOR_ELT(each, k, describe_operand(VECTOR_ELT(values, k), *context));
    SEXP address = SET_VECTOR_ELT(addresses, k, VECTOR_ELT(operand, 0));
    if (TYPEOF(VECTOR_ELT(values, k)) == REALSXP) {
      has_doubles = true;
    } else {
      type = promote(type, from_r<Matrix>(address).type());
    }
  }
  SET_VECTOR_ELT(out, 2, Rf_mkString(type_name(type)));
  if (has_doubles && type < DType::Float)
    SET_VECTOR_ELT(out, 3, Rf_ScalarInteger(context->number()));
  return out;
}
CLSTATS_ENTRY(cpp_operands);

}  // namespace
}  // namespace clstats
