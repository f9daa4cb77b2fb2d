// Entry points for lazy matrices. Ranges of rows count from 1, and are inclusive.
#include <set>

#include "elementwise/sparse_steps.h"
#include "pairwise/lazy.h"
#include "pairwise/lazy_rows.h"
#include "r/entry/dist.h"

namespace clstats {
namespace {

Matrix cpp_lazy_distances(const Staged& x, SEXP y, const Metric& metric, double p) {
  if (y == R_NilValue) return lazy_distances(x, nullptr, metric, p);
  const Matrix other = from_r<Staged>(y);
  return lazy_distances(x, &other, metric, p);
}
CLSTATS_ENTRY(cpp_lazy_distances);

Matrix cpp_reduce_lazy(const Unsettled& x, Size first, Size last, const std::string& name,
                       bool na_rm) {
  return reduce_lazy_rows(x, {first - 1, last}, name, na_rm);
}
CLSTATS_ENTRY(cpp_reduce_lazy);

Matrix cpp_multiply_lazy(const Unsettled& x, Size first, Size last, const Staged& y, DType type) {
  if (y.cols() == 1) settle(y);
  return multiply_lazy_rows(x, {first - 1, last}, y, type);
}
CLSTATS_ENTRY(cpp_multiply_lazy);

// The work for an element, in columns of Euclidean distance, and the bytes of the data.
std::vector<double> cpp_lazy_costs(const Unsettled& x) {
  constexpr double columns_for_step = 8;
  std::vector<double> costs(2);
  std::set<const Deferred*> seen;
  for (std::vector<Matrix> left{x}; !left.empty();) {
    const Matrix node = left.back();
    left.pop_back();
    const Deferred* how = node.storage().deferred.get();
    if (how == nullptr) costs[1] += static_cast<double>(node.storage().bytes());
    if (how == nullptr || !seen.insert(how).second) continue;
    const auto* distances = dynamic_cast<const LazyDistances*>(how);
    costs[0] += distances == nullptr ? columns_for_step
                                     : distances->metric().cost *
                                           static_cast<double>(distances->row_data().cols() + 16);
    for (const Matrix& input : how->inputs()) left.push_back(input);
  }
  return costs;
}
CLSTATS_ENTRY(cpp_lazy_costs);

// For work that scans x before it stores as much: the refusal must not wait for the scan.
void cpp_require_storable(const Unsettled& x) {
  if (is_lazy(x) && !is_from_sparse(x)) require_possible(x.storage(), kLazyAdvice);
}
CLSTATS_ENTRY(cpp_require_storable);

}  // namespace
}  // namespace clstats
