// Entry points for distances.
#include "pairwise/store.h"

#include "r/boundary.h"

namespace clstats {
namespace {

Matrix cpp_dist(const Matrix& x, const std::string& method, double p) {
  return distances(x, {method, p});
}
CLSTATS_ENTRY(cpp_dist);

Matrix cpp_distance(const Matrix& x, const Matrix& y, const std::string& method, double p) {
  return distances(x, y, {method, p});
}
CLSTATS_ENTRY(cpp_distance);

}  // namespace
}  // namespace clstats
