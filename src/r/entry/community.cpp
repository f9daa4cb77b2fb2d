// Entry points for the analyses that start from distances.
#include "cluster/mantel.h"
#include "pairwise/lazy.h"
#include "r/boundary.h"
#include "runtime/thread_pool.h"

namespace clstats {
namespace {

Matrix cpp_permuted_products(const Matrix& x, const Matrix& y, const Matrix& forward,
                             const Matrix& inverse) {
  return permuted_products(x, y, forward, inverse);
}
CLSTATS_ENTRY(cpp_permuted_products);

// Of each column of a matrix of integers.
SEXP cpp_invert_permutations(SEXP orders) {
  const Size n = Rf_nrows(orders);
  const Rcpp::Shield<SEXP> inverses(allocate_vector(INTSXP, XLENGTH(orders)));
  Rf_setAttrib(inverses, R_DimSymbol, Rf_getAttrib(orders, R_DimSymbol));
  const int* from = INTEGER(orders);
  int* to = INTEGER(inverses);
  parallel_for(XLENGTH(orders), round_up(Size{1} << 19, n), [&](Range some) {
    for (Size first = some.begin; first < some.end; first += n) {
      for (Size i = 0; i < n; ++i) to[first + from[first + i] - 1] = static_cast<int>(i + 1);
    }
  });
  return inverses;
}
CLSTATS_ENTRY(cpp_invert_permutations);

// The stored elements of x, to be read only: as a triangle of this order with a zero diagonal, or
// as one column if the order is 0.
Matrix cpp_share_pairs(const Matrix& x, Size order) {
  const Storage& from = x.storage();
  const bool column = order == 0;
  return Matrix(Storage{from.kind, column ? from.count() : order, column ? 1 : order,
                        column ? Layout::Dense : Layout::Triangle, from.host, from.device});
}
CLSTATS_ENTRY(cpp_share_pairs);

// As LazyDistances::submatrix(), with indices from 1, and NULL for all rows. It gives NULL unless x
// is a lazy matrix of plain distances.
SEXP cpp_lazy_submatrix(const Unsettled& x, SEXP rows, SEXP cols) {
  const auto* source = dynamic_cast<const LazyDistances*>(x.storage().deferred.get());
  if (source == nullptr || !source->is_symmetric()) return R_NilValue;
  const auto index = [&x](SEXP chosen) {
    Index out{{0, x.rows()}, {}};
    for (R_xlen_t k = 0; k < Rf_xlength(chosen); ++k)
      out.list.push_back(INTEGER_ELT(chosen, k) - 1);
    return out;
  };
  const Index across = index(cols);
  return to_r(source->submatrix(index(rows), cols == R_NilValue ? nullptr : &across));
}
CLSTATS_ENTRY(cpp_lazy_submatrix);

// Whether one buffer of this size would leave `spare` bytes of the device's memory.
bool cpp_has_room(int context, double bytes, double spare) {
  Pool& pool = Context::get(context).pool();
  if (bytes + spare > 2 * static_cast<double>(Context::get(context).device().memory) ||
      bytes > static_cast<double>(pool.most_in_one())) {
    return false;
  }
  const auto wanted = static_cast<Size>(bytes + spare);
  return pool.room(wanted) >= wanted;
}
CLSTATS_ENTRY(cpp_has_room);

// For each pair in the order of a triangle: 1 if its groups differ, or else 1 more than its group.
SEXP cpp_pair_classes(const std::vector<int>& groups) {
  const auto n = static_cast<Size>(groups.size());
  const Rcpp::Shield<SEXP> classes(allocate_vector(INTSXP, n * (n - 1) / 2));
  int* const first = INTEGER(classes);
  parallel_for(n, ceil_div(Size{1} << 22, n), [&](Range columns) {
    int* to = first + columns.begin * (2 * n - columns.begin - 1) / 2;
    for (Size j = columns.begin; j < columns.end; ++j) {
      const int own = groups[j];
      for (Size i = j + 1; i < n; ++i) *to++ = groups[i] == own ? own + 1 : 1;
    }
  });
  return classes;
}
CLSTATS_ENTRY(cpp_pair_classes);

}  // namespace
}  // namespace clstats
