// Entry points for sparse matrices.
#include "matrix/sparse.h"
#include "elementwise/sparse_steps.h"
#include "r/objects.h"
#include "runtime/error.h"

namespace clstats {

template <>
Staged from_r(SEXP value) {
  const Matrix x = from_r<Unsettled>(value);
  return {is_from_sparse(x) ? x : settle(x)};
}

namespace {

// Over R's own vectors. There are `count` lines of this `length`.
Matrix cpp_sparse(SEXP starts, SEXP indices, SEXP values, Size count, Size length, bool by_columns,
                  Kind kind) {
  const auto column = [&](SEXP part) {
    return borrow_vector(part, XLENGTH(part), 1, *kind.context);
  };
  const Compressed lines{column(starts), column(indices), column(values), length};
  if (lines.lines() != count || length < 0 || !is_sound(lines)) {
    throw Error(ErrorKind::Type,
                "The slots of the sparse matrix do not fit together. validObject() says how.");
  }
  return Sparse(lines, by_columns).result(kind.type);
}
CLSTATS_ENTRY(cpp_sparse);

bool cpp_is_from_sparse(const Unsettled& x) { return is_from_sparse(x); }
CLSTATS_ENTRY(cpp_is_from_sparse);

// The bounds count from 1 and are inclusive.
Matrix cpp_sparse_rows(const Staged& x, Size first, Size last) {
  return sparse_rows(x, {{first - 1, last}, {}});
}
CLSTATS_ENTRY(cpp_sparse_rows);

Matrix cpp_hold_rows(const Staged& x) { return with_rows_held(x); }
CLSTATS_ENTRY(cpp_hold_rows);

// The five parts of a LineSummary for each row, or else for each column.
std::vector<double> cpp_sparse_summaries(const Staged& x, bool of_rows) {
  const Sparse& sparse = *Sparse::of(x);
  std::vector<double> parts;
  for (const LineSummary& line :
       line_summaries((of_rows ? sparse : sparse.flipped()).rows(), x.type())) {
    parts.insert(parts.end(), {line.sum, line.min, line.max, line.nonzero, line.squares});
  }
  return parts;
}
CLSTATS_ENTRY(cpp_sparse_summaries);

// Refuses a dense copy that cannot fit. It goes by way of doubles on the host, and then to the
// placement `target`, unless that is NULL.
void cpp_require_dense(Size rows, Size cols, SEXP target) {
  const auto require = [&](Kind kind) {
    require_possible({kind, rows, cols, Layout::Dense, {}, {}}, kSparseAdvice);
  };
  require({nullptr, Place::Host, DType::Double});
  if (target != R_NilValue) require(from_r<Kind>(target));
}
CLSTATS_ENTRY(cpp_require_dense);

}  // namespace
}  // namespace clstats
