// Entry points for chol(), solve(), det() and backsolve() of a matrix that one work-group takes.
// They make the whole result, since R would take longer over that than the device does over the
// rest.
//
// `values` lists the matrix and any right side. They give NULL if those are too large, or do not
// conform.
#include <algorithm>

#include "linalg/batch.h"
#include "linalg/utils.h"
#include "matrix/deferred.h"
#include "r/objects.h"
#include "r/operands.h"

namespace clstats {
namespace {

struct SmallSystem {
  CallOperands operands;
  bool gives_values;  // Whether the right side is R values, and so the result.

  SmallSystem(SEXP values, SEXP names)
      : operands(gather_operands(values, names)),
        gives_values(!is_own_object(VECTOR_ELT(values, XLENGTH(values) - 1))) {}

  const Matrix& matrix() const { return operands.matrices.front(); }
  const Matrix& sides() const { return operands.matrices.back(); }

  BatchRequest request() const {
    Context& context = matrix().context();
    const bool on_device = gives_values || matrix().on_device() || sides().on_device();
    return {{&context, on_device ? Place::Device : Place::Host, context.real_for(operands.type)},
            false};
  }

  // `refusal` names the R function that raises a failure.
  SEXP finish(const std::optional<BatchResult>& result, const char* refusal,
              const Rcpp::RObject& labels) const {
    if (!result) return R_NilValue;
    if (result->failure) {
      const Rcpp::Shield<SEXP> code(Rf_ScalarReal(result->failure->code)),
          rcond(Rf_ScalarReal(result->failure->rcond));
      return protect_jumps([&] { return call_package(refusal, {code, rcond}); });
    }
    const Outline like{result->x.rows(), result->x.cols(), operands.outlines.back().is_matrix,
                       labels};
    if (!gives_values) return wrap_result(result->x, like);
    Rcpp::RObject out = to_r(to_values(result->x));
    if (like.is_matrix) {
      out.attr("dim") = to_r(std::vector{static_cast<int>(like.rows), static_cast<int>(like.cols)});
      out.attr("dimnames") = labels;
    } else if (!labels.isNULL()) {
      out.attr("names") = VECTOR_ELT(labels, 0);
    }
    return out;
  }
};

Rcpp::RObject labels_on(const Outline& x, int margin) {
  return x.labels.isNULL() || margin >= Rf_length(x.labels) ? R_NilValue
                                                            : VECTOR_ELT(x.labels, margin);
}

SEXP cpp_small_cholesky(SEXP values, SEXP names) {
  const SmallSystem system(values, names);
  const Matrix& x = system.matrix();
  if (x.rows() != x.cols()) return R_NilValue;
  return system.finish(cholesky_batch({settle(x), 1}, system.request()), "refuse_indefinite",
                       system.operands.outlines[0].labels);
}
CLSTATS_ENTRY(cpp_small_cholesky);

// A `tol` of NULL stands for the precision of the type.
SEXP cpp_small_solve(SEXP values, SEXP names, SEXP tol) {
  const SmallSystem system(values, names);
  const Matrix &a = system.matrix(), &b = system.sides();
  if (a.rows() != a.cols() || b.rows() != a.rows()) return R_NilValue;
  const bool inverts = XLENGTH(values) == 1;
  const BatchRequest request = system.request();
  const double precision = machine_epsilon(request.kind.type);
  const auto result =
      solve_batch({settle(a), 1}, inverts ? std::nullopt : std::optional(Batch{settle(b), 1}),
                  tol == R_NilValue ? precision : from_r<double>(tol), request);
  const Rcpp::RObject rows = labels_on(system.operands.outlines.front(), 1),
                      cols = labels_on(system.operands.outlines.back(), inverts ? 0 : 1);
  return system.finish(result, "refuse_system",
                       rows.isNULL() && cols.isNULL() ? R_NilValue : list_of({rows, cols}));
}
CLSTATS_ENTRY(cpp_small_solve);

// R values, as pivots_batch() has them. A matrix that is not finite gives NULL too.
SEXP cpp_small_pivots(const Matrix& x) {
  const Kind kind{&x.context(), Place::Device, x.context().real_for(x.type())};
  const auto result = pivots_batch({x, 1}, {kind, false});
  if (!result || (result->failure && result->failure->code < 0)) return R_NilValue;
  return to_r(result->failure ? std::vector<double>{0, 1} : to_values(result->x));
}
CLSTATS_ENTRY(cpp_small_pivots);

// With the leading `order` rows and columns.
SEXP cpp_small_trsm(SEXP values, SEXP names, Size order, bool lower, bool transposed) {
  const SmallSystem system(values, names);
  const Matrix &t = system.matrix(), &b = system.sides();
  if (order > std::min({t.rows(), t.cols(), b.rows()})) return R_NilValue;
  const Range leading{0, order};
  return system.finish(trsm_batch({settle(t).block(leading, leading), 1}, lower, transposed,
                                  {settle(b).block(leading, {0, b.cols()}), 1}, system.request()),
                       "refuse_zero_diagonal", {});
}
CLSTATS_ENTRY(cpp_small_trsm);

}  // namespace
}  // namespace clstats
