// The operands of a call, which are objects of this package and R values, and base R's rules for
// the shape and names of a result. In R these would take longer than a small operation does.
#pragma once

#include <vector>

#include "r/boundary.h"

namespace clstats {

// A vector is one column, and its labels are list(names, NULL).
struct Outline {
  Size rows, cols;
  bool is_matrix;
  Rcpp::RObject labels;

  Size size() const { return rows * cols; }
};

struct CallOperands {
  std::vector<Matrix> matrices;  // Ours may be deferred, and R's values are borrowed.
  std::vector<Outline> outlines;
  DType type;  // R's doubles do not widen a float.
};

// Whether each is a real object of this package, or R's numbers without a class.
bool are_plain_operands(SEXP values);

// At least one of `values` is an object of this package. `names` are for errors, and are recycled.
CallOperands gather_operands(SEXP values, SEXP names);

// That of the result of a binary operator.
Outline recycled_outline(const Outline& x, const Outline& y);

[[noreturn]] void refuse_shapes(const char* problem, const Outline& x, const Outline& y);

// As the list that R/math-operands.R describes.
SEXP to_r(const Outline& outline);
template <>
Outline from_r(SEXP value);

// A new object. `about` is its metadata "dist", or NULL.
SEXP wrap_result(const Matrix& x, const Outline& outline, SEXP about = R_NilValue);

}  // namespace clstats
