// Entry points for clustering.
#include "cluster/dbscan.h"
#include "cluster/hclust.h"
#include "cluster/kmeans.h"
#include "r/entry/dist.h"

namespace clstats {
namespace {

// The merges, heights and order, or NULL if a distance is not finite.
SEXP cpp_hclust(const Unsettled& distances, const std::string& method,
                const std::vector<double>& sizes) {
  const std::optional<Tree> tree = cluster(distances, method, sizes);
  if (!tree) return R_NilValue;
  return list_of({to_r(tree->merge), to_r(tree->height), to_r(tree->order)});
}
CLSTATS_ENTRY(cpp_hclust);

// `centres` is empty for k-means++. The result is the parts of a KmeansFit, or why there is none.
SEXP cpp_kmeans(const Staged& x, const std::vector<double>& centres, Size k, Size most_iterations,
                Size starts) {
  const auto uniform = [] {
    return Rf_asReal(protect_jumps([] { return call_package("next_uniform"); }));
  };
  const KmeansFit fit = kmeans(x, {k, centres, most_iterations, starts, uniform});
  if (fit.outcome == KmeansFit::Outcome::NotFinite) return to_r(std::string("not finite"));
  if (fit.outcome == KmeansFit::Outcome::TooFewDistinct) return to_r(std::string("too few"));
  if (fit.outcome == KmeansFit::Outcome::Underflow) return to_r(std::string("underflow"));
  const std::vector<double> numbers{fit.total, static_cast<double>(fit.iterations),
                                    static_cast<double>(fit.restarted)};
  return list_of(
      {to_r(fit.labels), to_r(fit.centres), to_r(fit.within), to_r(fit.sizes), to_r(numbers)});
}
CLSTATS_ENTRY(cpp_kmeans);

std::vector<int> cpp_dbscan(const Staged& x, const Metric& metric, double p, double eps,
                            Size least_points, bool with_borders) {
  return dbscan(x, metric, p, {eps, least_points, with_borders});
}
CLSTATS_ENTRY(cpp_dbscan);

}  // namespace
}  // namespace clstats
