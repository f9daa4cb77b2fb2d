// The operands of a call, for gather_operands() in R/math-operands.R. In R this would take longer
// than a small operation does.
#include <array>
#include <cstring>
#include <map>

#include "elementwise/map.h"
#include "r/boundary.h"
#include "r/objects.h"
#include "r/wrapping.h"
#include "runtime/error.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

enum class Sort { Matrix, Vector, Complex, Foreign };

// S4 inheritance is slow to look up, so each class is looked up once.
Sort sort_of(SEXP x) {
  if (Rf_isS4(x) == 0 || Rf_isObject(x) == 0) return Sort::Foreign;
  static std::map<std::string, Sort, std::less<>> known;
  const std::string_view name = CHAR(Rf_asChar(Rf_getAttrib(x, R_ClassSymbol)));
  const auto found = known.find(name);
  if (found != known.end()) return found->second;
  const auto passes = [x](const char* test) {
    return Rf_asLogical(protect_jumps([&] { return call_package(test, {x}); })) == TRUE;
  };
  const Sort sort = !passes("is_array")    ? Sort::Foreign
                    : passes("is_vector")  ? Sort::Vector
                    : passes("is_complex") ? Sort::Complex
                                           : Sort::Matrix;
  return known[std::string(name)] = sort;
}

bool is_own_object(SEXP x) { return sort_of(x) != Sort::Foreign; }

bool is_plain_values(SEXP x) {
  const bool numbers = TYPEOF(x) == LGLSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == REALSXP;
  return numbers && Rf_isObject(x) == 0 && Rf_length(Rf_getAttrib(x, R_DimSymbol)) <= 2;
}

SEXP noted_dimnames(SEXP pointer) {
  SEXP notes = R_ExternalPtrTag(pointer);
  SEXP names = Rf_getAttrib(notes, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    if (std::strcmp(CHAR(STRING_ELT(names, k)), "dimnames") == 0) return VECTOR_ELT(notes, k);
  }
  return R_NilValue;
}

SEXP record(std::array<const char*, 5> names) { return Rf_mkNamed(VECSXP, names.data()); }

// R values are borrowed as they are.
SEXP describe_operand(SEXP x, Context& context) {
  const Rcpp::Shield<SEXP> operand(record({"address", "is_matrix", "shape", "labels", ""}));
  const bool own = is_own_object(x);
  const bool is_matrix = own ? sort_of(x) != Sort::Vector : Rf_isMatrix(x) != 0;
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
                   own ? noted_dimnames(address_slot(x)) : Rf_getAttrib(x, R_DimNamesSymbol));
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

// The commonest calls need none of R's rules for names and recycling: their operands are two of our
// objects, of one sort and without names. These entry points give NULL for any others.
std::vector<Matrix> bare_pair(SEXP x, SEXP y) {
  const auto is_bare = [](SEXP object) {
    return is_own_object(object) && sort_of(object) != Sort::Complex &&
           noted_dimnames(address_slot(object)) == R_NilValue;
  };
  if (sort_of(x) != sort_of(y) || !is_bare(x) || !is_bare(y)) return {};
  return {from_r<Matrix>(address_slot(x)), from_r<Matrix>(address_slot(y))};
}

SEXP cpp_map_bare(const std::string& name, SEXP x, SEXP y) {
  const std::vector<Matrix> pair = bare_pair(x, y);
  if (pair.empty() || pair[0].rows() != pair[1].rows() || pair[0].cols() != pair[1].cols()) {
    return R_NilValue;
  }
  const DType type = promote(pair[0].type(), pair[1].type());
  return wrap_pointer(to_r(map(name, pair, type, pair[0].rows(), pair[0].cols())),
                      sort_of(x) == Sort::Vector);
}
CLSTATS_ENTRY(cpp_map_bare);

SEXP cpp_product_bare(SEXP x, bool x_transposed, SEXP y, bool y_transposed, double alpha) {
  const std::vector<Matrix> pair = bare_pair(x, y);
  if (pair.empty() || sort_of(x) != Sort::Matrix) return R_NilValue;
  const GemmOperand a{pair[0], x_transposed};
  const GemmOperand b{pair[1], y_transposed};
  if (a.cols() != b.rows()) return R_NilValue;
  return wrap_pointer(to_r(product(a, b, promote(a.x.type(), b.x.type()), alpha)), false);
}
CLSTATS_ENTRY(cpp_product_bare);

}  // namespace
}  // namespace clstats
