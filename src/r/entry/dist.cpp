// Entry points for distances and nearest neighbours. A second matrix is a pointer or NULL.
#include "r/entry/dist.h"
#include "pairwise/select_nearest.h"
#include "pairwise/store.h"
#include "r/boundary.h"
#include "r/client.h"

namespace clstats {

template <>
Metric from_r(SEXP value) {
  if (TYPEOF(value) != VECSXP) return find_metric(from_r<std::string>(value));
  return function_metric({from_r<std::string>(VECTOR_ELT(value, 0)),
                          from_r<std::vector<double>>(VECTOR_ELT(value, 1)),
                          from_r<bool>(VECTOR_ELT(value, 2))});
}

namespace {

// The columns of the table of metrics that R needs: name, in_stats, takes_power and cost.
SEXP cpp_metrics() {
  std::vector<std::string> names;
  std::vector<int> in_stats, takes_power;
  std::vector<double> costs;
  for (const Metric& metric : metric_table()) {
    names.emplace_back(metric.name);
    in_stats.push_back(int{metric.has(Metric::kInStats)});
    takes_power.push_back(int{metric.has(Metric::kTakesPower)});
    costs.push_back(metric.cost);
  }
  return list_of({to_r(names), to_r(in_stats), to_r(takes_power), to_r(costs)});
}
CLSTATS_ENTRY(cpp_metrics);

std::unique_ptr<Matrix> matrix_or_null(SEXP pointer) {
  return pointer == R_NilValue ? nullptr : std::make_unique<Matrix>(from_r<Staged>(pointer));
}

Matrix cpp_distances(const Staged& x, SEXP y, const Metric& metric, double p) {
  return distances(x, matrix_or_null(y).get(), metric, p);
}
CLSTATS_ENTRY(cpp_distances);

// The indices and the distances, as R matrices.
SEXP cpp_knn(const Staged& data, SEXP query, Size k, const Metric& metric, double p) {
  const Neighbours found = nearest_neighbours(data, matrix_or_null(query).get(), k, metric, p);
  return protect_jumps([&] {
    SEXP both = PROTECT(Rf_allocVector(VECSXP, 2));
    R_xlen_t at = 0;
    for (const Matrix* part : {&found.indices, &found.distances}) {
      SEXP dim = PROTECT(Rf_allocVector(INTSXP, 2));
      INTEGER(dim)[0] = static_cast<int>(part->rows());
      INTEGER(dim)[1] = static_cast<int>(part->cols());
      SEXP values = held_vector(part->storage().host.memory);
      Rf_setAttrib(values, R_DimSymbol, dim);
      SET_VECTOR_ELT(both, at++, values);
    }
    UNPROTECT(3);
    return both;
  });
}
CLSTATS_ENTRY(cpp_knn);

}  // namespace
}  // namespace clstats
