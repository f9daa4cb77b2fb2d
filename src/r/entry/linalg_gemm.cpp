// Entry points for products. `values` lists the two factors, and then any matrix to overwrite.
#include <array>

#include "elementwise/transpose.h"
#include "linalg/sparse_product.h"
#include "matrix/sparse.h"
#include "r/objects.h"
#include "r/operands.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

using Flips = std::array<bool, 2>;

struct Factors {
  GemmOperand a, b;
  Rcpp::RObject row_labels, col_labels;  // Each a list of one, which may have a name, or NULL.
};

// The labels of one margin of a matrix, as labels[margin] in R.
Rcpp::RObject margin_labels(const Outline& x, bool of_columns) {
  if (!x.is_matrix || x.labels.isNULL()) return {};
  const Rcpp::Shield<SEXP> margin(Rf_ScalarInteger(of_columns ? 2 : 1));
  return protect_jumps([&] { return call_package("[", {x.labels, margin}); });
}

// A vector is stored as a column. It is tried as a row or as a column, as base R tries it.
Factors orient(const CallOperands& operands, Flips transposed) {
  const Outline &x = operands.outlines[0], &y = operands.outlines[1];
  const auto only = [](bool flip) { return Flips{flip, flip}; };
  const Flips x_flips = x.is_matrix   ? only(transposed[0])
                        : y.is_matrix ? Flips{true, transposed[0]}
                                      : only(!transposed[1]);
  const Flips y_flips = y.is_matrix     ? only(transposed[1])
                        : transposed[1] ? only(!x.is_matrix || x.rows != 1)
                                        : Flips{false, true};
  for (const bool flip_x : x_flips) {
    for (const bool flip_y : y_flips) {
      const GemmOperand a{operands.matrices[0], flip_x}, b{operands.matrices[1], flip_y};
      if (a.cols() == b.rows()) return {a, b, margin_labels(x, flip_x), margin_labels(y, !flip_y)};
    }
  }
  const auto shown = [](Outline side, bool flip) {
    if (flip && side.is_matrix) std::swap(side.rows, side.cols);
    return side;
  };
  refuse_shapes("non-conformable arguments", shown(x, transposed[0]), shown(y, transposed[1]));
}

// R shares the rows of a lazy factor out among any workers. A second one is stored for the call.
Matrix lazy_product(const GemmOperand& lazy, const GemmOperand& other, DType type) {
  const auto pointer_to = [](const GemmOperand& factor) {
    if (factor.transposed) return to_r(transpose(factor.x));
    return to_r(is_lazy(factor.x) ? share_lazy(factor.x) : factor.x);
  };
  const Rcpp::Shield<SEXP> x(pointer_to(lazy)), y(pointer_to(other)),
      name(Rf_mkString(type_name(type)));
  const Rcpp::Shield<SEXP> result(protect_jumps([&] {
    return call_package("multiply_lazy", {x, y, name});
  }));
  return from_r<Matrix>(result);
}

Matrix any_product(const GemmOperand& a, const GemmOperand& b, DType type, double alpha) {
  if (alpha != 1) return product(a, b, type, alpha);
  const auto is_computed = [](const Matrix& x) { return is_lazy(x) && Sparse::of(x) == nullptr; };
  if (is_computed(a.x)) return lazy_product(a, b, type);
  if (is_computed(b.x)) return transpose(lazy_product(b.flipped(), a.flipped(), type));
  return is_lazy(a.x) || is_lazy(b.x) ? sparse_product(a, b, type) : product(a, b, type);
}

// With `as_gpur`, a matrix times one of our vectors is a vector, and an inner product an R matrix.
SEXP cpp_product(SEXP values, SEXP names, bool flip_x, bool flip_y, double alpha, bool as_gpur) {
  const CallOperands operands = gather_operands(values, names);
  const Factors factors = orient(operands, {flip_x, flip_y});
  const Matrix c = any_product(factors.a, factors.b, operands.type, alpha);
  Outline like{c.rows(), c.cols(), true, {}};
  if (!factors.row_labels.isNULL() || !factors.col_labels.isNULL()) {
    like.labels = protect_jumps([&] {
      return call_package("product_labels", {factors.row_labels, factors.col_labels});
    });
  }
  const Flips vectors{!operands.outlines[0].is_matrix, !operands.outlines[1].is_matrix};
  const Flips summed{vectors[0] && factors.a.transposed, vectors[1] && !factors.b.transposed};
  if (as_gpur && summed[0] && summed[1]) {
    const Rcpp::Shield<SEXP> out(wrap_result(c, like));
    return protect_jumps([&] { return call_package("as.matrix", {out}); });
  }
  const int side = summed[0] ? 0 : 1;
  if (!as_gpur || vectors[0] == vectors[1] || !summed[side] ||
      !is_own_object(VECTOR_ELT(values, side)))
    return wrap_result(c, like);

  SEXP labels = like.labels.isNULL() ? R_NilValue : VECTOR_ELT(like.labels, 1 - side);
  return wrap_result(
      c.flattened(),
      {c.size(), 1, false, labels == R_NilValue ? R_NilValue : list_of({labels, R_NilValue})});
}
CLSTATS_ENTRY(cpp_product);

// x %*% y, or NULL unless both are plain operands.
SEXP cpp_plain_product(SEXP values, SEXP names) {
  return are_plain_operands(values) ? cpp_product(values, names, false, false, 1, true)
                                    : R_NilValue;
}
CLSTATS_ENTRY(cpp_plain_product);

void cpp_gemm(SEXP values, SEXP names, bool flip_x, bool flip_y, double alpha, double beta) {
  const CallOperands operands = gather_operands(values, names);
  const Factors factors = orient(operands, {flip_x, flip_y});
  const Matrix& c = operands.matrices[2];
  if (c.rows() != factors.a.rows() || c.cols() != factors.b.cols()) {
    refuse_shapes("`C` and the product differ in shape", operands.outlines[2],
                  {factors.a.rows(), factors.b.cols(), true, {}});
  }
  gemm(factors.a, factors.b, settle(c), operands.type, alpha, beta);
}
CLSTATS_ENTRY(cpp_gemm);

Matrix cpp_transpose(const Unsettled& x) { return transpose(x); }
CLSTATS_ENTRY(cpp_transpose);

}  // namespace
}  // namespace clstats
