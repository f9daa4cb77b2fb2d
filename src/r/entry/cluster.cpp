// Entry point for hierarchical clustering.
#include "cluster/hclust.h"

#include "r/boundary.h"

namespace clstats {
namespace {

// The merges, heights and order, or NULL if a distance is not finite.
SEXP cpp_hclust(const Matrix& distances, const std::string& method,
                const std::vector<double>& sizes) {
  const std::optional<Tree> tree = cluster(distances, method, sizes);
  if (!tree) return R_NilValue;
  return list_of({to_r(tree->merge), to_r(tree->height), to_r(tree->order)});
}
CLSTATS_ENTRY(cpp_hclust);

}  // namespace
}  // namespace clstats
