// Entry points for element-wise calls. `values` is the list of operands.
#include "elementwise/map.h"
#include "matrix/copy.h"
#include "r/objects.h"
#include "r/operands.h"
#include "r/wrapping.h"

namespace clstats {
namespace {

// As R's arithmetic keeps the attributes of a "dist" object.
SEXP wrap_mapped(const Matrix& x, const Outline& outline, const std::vector<SEXP>& pointers) {
  for (SEXP pointer : pointers) {
    SEXP about = stored_metadata(pointer, "dist");
    if (about != R_NilValue && outline.is_matrix && x.type() != DType::Logical)
      return wrap_result(x, outline, about);
  }
  return wrap_result(x, outline);
}

// The result is like the first operand, or if `is_binary` as for an operator on the first two.
SEXP cpp_map(const std::string& name, SEXP values, SEXP names, bool is_binary) {
  const CallOperands operands = gather_operands(values, names);
  const std::vector<Outline>& each = operands.outlines;
  const Outline like = is_binary ? recycled_outline(each[0], each[1]) : each[0];
  std::vector<SEXP> pointers;
  for (R_xlen_t k = 0; k < XLENGTH(values); ++k) {
    if (is_own_object(VECTOR_ELT(values, k)))
      pointers.push_back(address_slot(VECTOR_ELT(values, k)));
  }
  return wrap_mapped(deferred_map(name, operands.matrices, operands.type, like.rows, like.cols),
                     like, pointers);
}
CLSTATS_ENTRY(cpp_map);

// NULL if an operand is complex.
SEXP cpp_operator(const std::string& name, SEXP values, SEXP names) {
  for (SEXP x : {VECTOR_ELT(values, 0), VECTOR_ELT(values, 1)}) {
    if (TYPEOF(x) == CPLXSXP || class_of(x) == ObjectClass::Complex) return R_NilValue;
  }
  return cpp_map(name, values, names, true);
}
CLSTATS_ENTRY(cpp_operator);

// For a caller that has worked out the result's type and outline.
SEXP cpp_map_like(const std::string& name, SEXP addresses, DType type, const Outline& like) {
  std::vector<SEXP> pointers;
  std::vector<Matrix> matrices;
  for (R_xlen_t k = 0; k < XLENGTH(addresses); ++k) {
    matrices.push_back(from_r<Unsettled>(pointers.emplace_back(VECTOR_ELT(addresses, k))));
  }
  return wrap_mapped(deferred_map(name, matrices, type, like.rows, like.cols), like, pointers);
}
CLSTATS_ENTRY(cpp_map_like);

void cpp_map_into(const std::string& name, SEXP values, SEXP names, const Matrix& out) {
  const CallOperands operands = gather_operands(values, names);
  map_into(name, operands.matrices, operands.type, out);
}
CLSTATS_ENTRY(cpp_map_into);

// list(outlines, pointers, type)
SEXP cpp_operands(SEXP values, SEXP names) {
  const CallOperands operands = gather_operands(values, names);
  ListBuilder outlines, pointers;
  for (R_xlen_t k = 0; k < XLENGTH(values); ++k) {
    SEXP x = VECTOR_ELT(values, k);
    outlines.add(to_r(operands.outlines[k]));
    pointers.add(is_own_object(x) ? address_slot(x) : to_r(operands.matrices[k]));
  }
  return list_of({outlines.list(), pointers.list(), Rf_mkString(type_name(operands.type))});
}
CLSTATS_ENTRY(cpp_operands);

SEXP cpp_recycled_outline(const Outline& x, const Outline& y) {
  return to_r(recycled_outline(x, y));
}
CLSTATS_ENTRY(cpp_recycled_outline);

// A vector repeated as the columns of a matrix, or as its rows. For reading only.
Matrix cpp_broadcast(const Matrix& x, bool as_rows, Size rows, Size cols) {
  return contiguous(x).reshaped(as_rows ? 1 : rows, as_rows ? cols : 1).broadcast(rows, cols);
}
CLSTATS_ENTRY(cpp_broadcast);

}  // namespace
}  // namespace clstats
