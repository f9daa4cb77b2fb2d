// Entry points for views, and for reading and writing chosen elements.
#include "elementwise/subscripts.h"
#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "matrix/lazy_select.h"
#include "r/boundary.h"

namespace clstats {
namespace {

// `chosen` holds positions from 1 or NA, or is NULL for all of them.
Index index_from_r(SEXP chosen, Size extent) {
  if (chosen == R_NilValue) return {{0, extent}, {}};
  std::vector<Size> list(XLENGTH(chosen));
  bool consecutive = true;
  for (R_xlen_t k = 0; k < XLENGTH(chosen); ++k) {
    // An integer NA is negative, and a real one fails the comparison too.
    const double position = TYPEOF(chosen) == INTSXP ? INTEGER_ELT(chosen, k) : REAL_ELT(chosen, k);
    list[k] = position >= 1 ? static_cast<Size>(position) - 1 : -1;
    consecutive = consecutive && list[0] >= 0 && list[k] == list[0] + k;
  }
  if (list.empty()) return {};
  if (consecutive) return {{list.front(), list.back() + 1}, {}};
  return {{}, std::move(list)};
}

Selection selection_from_r(const Matrix& x, SEXP rows, SEXP cols) {
  return {index_from_r(rows, x.rows()), index_from_r(cols, x.cols())};
}

// The bounds count from 1 and are inclusive.
Matrix cpp_block(const Matrix& x, Size top, Size bottom, Size left, Size right) {
  return x.block({top - 1, bottom}, {left - 1, right});
}
CLSTATS_ENTRY(cpp_block);

Matrix cpp_transposed(const Matrix& x) { return x.transposed(); }
CLSTATS_ENTRY(cpp_transposed);

Matrix cpp_reshaped(const Matrix& x, Size rows, Size cols) { return x.reshaped(rows, cols); }
CLSTATS_ENTRY(cpp_reshaped);

Matrix cpp_whole(const Matrix& x) { return x.whole(); }
CLSTATS_ENTRY(cpp_whole);

// To be read at once: the result may be a view.
Matrix cpp_extract(const Unsettled& x, SEXP rows, SEXP cols) {
  const Selection chosen = selection_from_r(x, rows, cols);
  if (is_lazy(x)) return gather_lazy(x, chosen);
  if (settle(x).is_strided() && chosen.rows.list.empty() && chosen.cols.list.empty()) {
    return x.block(chosen.rows.range, chosen.cols.range);
  }
  return gather(x, chosen, x.type());
}
CLSTATS_ENTRY(cpp_extract);

// A column of the elements at these positions among all. Unless it is `kept`, it may be a view.
Matrix cpp_elements(const Unsettled& x, SEXP positions, bool kept) {
  if (is_lazy(x)) return gather_lazy(x, index_from_r(positions, x.size()));
  const Matrix all = settle(x).flattened();
  if (kept) return gather(all, selection_from_r(all, positions, R_NilValue), x.type());
  return cpp_extract({all}, positions, R_NilValue);
}
CLSTATS_ENTRY(cpp_elements);

// A new matrix where x lives. `rows` and `cols` are as above or, if x is on the device, the
// pointers of subscripts that are there too. NULL if R would refuse one of those.
SEXP cpp_extract_kept(const Unsettled& x, SEXP rows, SEXP cols, bool bounded) {
  if (is_lazy(x)) return to_r(gather_lazy(x, selection_from_r(x, rows, cols)));
  settle(x);
  if (TYPEOF(rows) != EXTPTRSXP && TYPEOF(cols) != EXTPTRSXP) {
    return to_r(gather(x, selection_from_r(x, rows, cols), x.type()));
  }
  const auto resolve = [&](SEXP chosen, Size extent) -> std::optional<DeviceIndex> {
    if (TYPEOF(chosen) != EXTPTRSXP) return upload_index(x.context(), index_from_r(chosen, extent));
    return resolve_subscript(from_r<Matrix>(chosen), extent, bounded);
  };
  const auto chosen_rows = resolve(rows, x.rows());
  const auto chosen_cols = resolve(cols, x.cols());
  return chosen_rows && chosen_cols ? to_r(gather(x, *chosen_rows, *chosen_cols)) : R_NilValue;
}
CLSTATS_ENTRY(cpp_extract_kept);

// The same for a subscript of two columns. Both matrices are on the device.
SEXP cpp_extract_pairs(const Matrix& x, const Matrix& pairs) {
  const auto chosen = resolve_pairs(pairs, x.rows(), x.cols());
  return chosen ? to_r(gather(x.flattened(), *chosen, {nullptr, 0, 1})) : R_NilValue;
}
CLSTATS_ENTRY(cpp_extract_pairs);

void cpp_assign(const Matrix& x, SEXP rows, SEXP cols, const Matrix& values, DType type) {
  assign(x, selection_from_r(x, rows, cols), values, type);
}
CLSTATS_ENTRY(cpp_assign);

}  // namespace
}  // namespace clstats
