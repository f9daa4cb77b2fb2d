#include "r/operands.h"

#include <algorithm>
#include <array>

#include "r/objects.h"
#include "r/wrapping.h"
#include "runtime/error.h"

namespace clstats {
namespace {

bool is_plain_values(SEXP x) {
  const bool numbers = TYPEOF(x) == LGLSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == REALSXP;
  return numbers && Rf_isObject(x) == 0 && Rf_length(Rf_getAttrib(x, R_DimSymbol)) <= 2;
}

Outline outline_of_plain(SEXP x) {
  if (Rf_isMatrix(x) != 0)
    return {Rf_nrows(x), Rf_ncols(x), true, Rf_getAttrib(x, R_DimNamesSymbol)};
  Outline vector{XLENGTH(x), 1, false, {}};
  const Rcpp::Shield<SEXP> names(Rf_getAttrib(x, R_NamesSymbol));
  if (names != R_NilValue) vector.labels = list_of({Rcpp::RObject(names), {}});
  return vector;
}

Context& context_among(SEXP values) {
  for (R_xlen_t k = 0; k < XLENGTH(values); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    if (is_own_object(x)) return from_r<Unsettled>(address_slot(x)).context();
  }
  throw Error(ErrorKind::Internal, "No operand belongs to a context.");
}

}  // namespace

bool are_plain_operands(SEXP values) {
  for (R_xlen_t k = 0; k < XLENGTH(values); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    const ObjectClass kind = class_of(x);
    if (kind == ObjectClass::Foreign ? !is_plain_values(x) : kind == ObjectClass::Complex)
      return false;
  }
  return true;
}

CallOperands gather_operands(SEXP values, SEXP names) {
  Context& context = context_among(values);
  CallOperands operands{{}, {}, DType::Logical};
  bool has_doubles = false;
  for (R_xlen_t k = 0; k < XLENGTH(values); ++k) {
    Rcpp::RObject x = VECTOR_ELT(values, k);
    if (is_own_object(x)) {
      const Matrix& own = operands.matrices.emplace_back(from_r<Unsettled>(address_slot(x)));
      operands.outlines.push_back({own.rows(), own.cols(), class_of(x) != ObjectClass::Vector,
                                   stored_metadata(address_slot(x), "dimnames")});
    } else {
      if (!is_plain_values(x)) {
        const Rcpp::Shield<SEXP> position(Rf_ScalarReal(static_cast<double>(k + 1)));
        x = protect_jumps([&] { return call_package("plain_operand", {values, names, position}); });
      }
      const Outline& outline = operands.outlines.emplace_back(outline_of_plain(x));
      operands.matrices.push_back(borrow_vector(x, outline.rows, outline.cols, context));
    }
    if (TYPEOF(x) == REALSXP) {
      has_doubles = true;
    } else {
      operands.type = promote(operands.type, operands.matrices.back().type());
    }
  }
  if (has_doubles && operands.type < DType::Float) {
    const Rcpp::Shield<SEXP> number(Rf_ScalarInteger(context.number()));
    const Rcpp::Shield<SEXP> name(
        protect_jumps([&] { return call_package("default_real", {number}); }));
    operands.type = from_r<DType>(name);
  }
  return operands;
}

Outline recycled_outline(const Outline& x, const Outline& y) {
  if (x.is_matrix == y.is_matrix && x.rows == y.rows && x.cols == y.cols)
    return x.labels.isNULL() ? y : x;
  if (x.is_matrix && y.is_matrix) refuse_shapes("non-conformable arrays", x, y);
  const Size shorter = std::min(x.size(), y.size());
  const Size size = shorter == 0 ? 0 : std::max(x.size(), y.size());
  if (size > 0 && size % shorter != 0) {
    const Rcpp::Shield<SEXP> message(
        Rf_mkString("longer object length is not a multiple of shorter object length"));
    protect_jumps([&] { return call_package("warn", {message}); });
  }
  for (const Outline* side : {&x, &y}) {
    if (side->is_matrix && side->size() > 1 && side->size() < size)
      refuse_shapes("the vector is longer than the matrix", x, y);
  }
  // The operand of the result's size; of two, the matrix; of two vectors, the first.
  const auto merit = [size](const Outline& side) {
    return std::pair(side.size() == size, side.is_matrix);
  };
  return merit(x) >= merit(y) ? x : y;
}

void refuse_shapes(const char* problem, const Outline& x, const Outline& y) {
  const Rcpp::Shield<SEXP> words(Rf_mkString(problem)), first(to_r(x)), second(to_r(y));
  protect_jumps([&] { return call_package("refuse_shapes", {words, first, second}); });
  throw Error(ErrorKind::Internal, problem);
}

SEXP to_r(const Outline& outline) {
  const std::vector<double> shape{static_cast<double>(outline.rows),
                                  static_cast<double>(outline.cols)};
  return ListBuilder()
      .add("shape", shape)
      .add("is_matrix", outline.is_matrix)
      .add("labels", SEXP{outline.labels})
      .list();
}

template <>
Outline from_r(SEXP value) {
  const auto shape = from_r<std::vector<double>>(named_element(value, "shape"));
  return {static_cast<Size>(shape.at(0)), static_cast<Size>(shape.at(1)),
          from_r<bool>(named_element(value, "is_matrix")), named_element(value, "labels")};
}

SEXP wrap_result(const Matrix& x, const Outline& outline, SEXP about) {
  const Rcpp::Shield<SEXP> pointer(to_r(x));
  if (!outline.labels.isNULL() || about != R_NilValue) {
    ListBuilder fields;
    if (!outline.labels.isNULL()) fields.add("dimnames", SEXP{outline.labels});
    if (about != R_NilValue) fields.add("dist", about);
    const Rcpp::Shield<SEXP> metadata(fields.list());
    MARK_NOT_MUTABLE(metadata);
    R_SetExternalPtrTag(pointer, metadata);
  }
  return wrap_pointer(pointer, !outline.is_matrix);
}

}  // namespace clstats
