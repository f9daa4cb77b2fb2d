// Entry points for sorts, ranks, order statistics, groups and Kronecker products.
#include "elementwise/concordance.h"
#include "elementwise/group_sums.h"
#include "elementwise/kronecker.h"
#include "elementwise/radix_select.h"
#include "elementwise/scan.h"
#include "elementwise/sort.h"
#include "r/boundary.h"

namespace clstats {
namespace {

// A result that R will read at once needs no room on the device.
Place result_place(const Matrix& x, bool keep) { return keep ? x.kind().place : Place::Host; }

bool cpp_can_sort(const Matrix& x) { return can_sort_columns(x); }
CLSTATS_ENTRY(cpp_can_sort);

Matrix cpp_sort(const Matrix& x, bool decreasing, bool missing_first, bool keep) {
  return sort_columns(x, {decreasing, missing_first}, result_place(x, keep));
}
CLSTATS_ENTRY(cpp_sort);

// `keys` is a list, and `decreasing` has a flag for each.
Matrix cpp_order(SEXP keys, SEXP decreasing, bool missing_first, bool on_device) {
  std::vector<SortKey> all;
  all.reserve(XLENGTH(keys));
  for (R_xlen_t k = 0; k < XLENGTH(keys); ++k) {
    all.push_back(
        {from_r<Matrix>(VECTOR_ELT(keys, k)), {LOGICAL_ELT(decreasing, k) != 0, missing_first}});
  }
  return order_columns(all, on_device ? Place::Device : Place::Host);
}
CLSTATS_ENTRY(cpp_order);

// `ties` counts from 1.
Matrix cpp_rank(const Matrix& x, Size ties, bool missing_first, bool keeps_missing, DType type,
                bool keep) {
  return rank_columns(x, static_cast<Ties>(ties - 1), missing_first, keeps_missing,
                      {&x.context(), result_place(x, keep), type});
}
CLSTATS_ENTRY(cpp_rank);

Matrix cpp_order_statistics(const Matrix& x, const Matrix& positions) {
  return order_statistics(x, positions);
}
CLSTATS_ENTRY(cpp_order_statistics);

// `positions` are doubles, and count from 1.
std::vector<double> cpp_select(const Matrix& x, SEXP positions) {
  std::vector<Size> ranks(XLENGTH(positions));
  for (R_xlen_t k = 0; k < XLENGTH(positions); ++k) {
    ranks[k] = static_cast<Size>(REAL_ELT(positions, k)) - 1;
  }
  return radix_select(x, ranks);
}
CLSTATS_ENTRY(cpp_select);

Matrix cpp_scan_columns(const Matrix& x, const std::string& name, bool keep) {
  return scan_columns(x, name, result_place(x, keep));
}
CLSTATS_ENTRY(cpp_scan_columns);

Matrix cpp_concordances(const Matrix& x, const Matrix& y, bool paired) {
  return paired ? paired_concordances(x, y) : concordances(x, y);
}
CLSTATS_ENTRY(cpp_concordances);

Matrix cpp_group_sums(const Matrix& x, SEXP groups, Size count, bool na_rm) {
  std::vector<int> numbers(XLENGTH(groups));
  INTEGER_GET_REGION(groups, 0, XLENGTH(groups), numbers.data());
  return group_sums(x, numbers, count, na_rm);
}
CLSTATS_ENTRY(cpp_group_sums);

Matrix cpp_kronecker(const Matrix& x, const Matrix& y, Kind kind) { return kronecker(x, y, kind); }
CLSTATS_ENTRY(cpp_kronecker);

}  // namespace
}  // namespace clstats
