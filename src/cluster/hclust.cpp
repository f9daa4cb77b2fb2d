// Chooses the algorithm and the place for a method, and writes its merges as a tree.
#include "cluster/hclust.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "cluster/hclust_lazy.h"
#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "runtime/error.h"

namespace clstats {
namespace {

Linkage linkage_named(const std::string& method) {
  static const std::map<std::string, Linkage> known{
      {"single", Linkage::Single},     {"complete", Linkage::Complete},
      {"average", Linkage::Average},   {"mcquitty", Linkage::McQuitty},
      {"ward.D", Linkage::Ward},       {"ward.D2", Linkage::Ward},
      {"centroid", Linkage::Centroid}, {"median", Linkage::Median}};
  return known.at(method);
}

Matrix lower_triangle(const Matrix& x) {
  const Kind kind =
      x.kind().at(Place::Host).of(x.type() == DType::Float ? x.type() : DType::Double);
  if (x.is_triangle() && x.is_whole()) return x.type() >= DType::Float ? x : clone(x, kind);
  const Size n = x.rows();
  Matrix triangle = Matrix::allocate(kind, n, n, Layout::Triangle);
  const Size width = std::max<Size>(1, 16 * kMiB / n);
  for (Size left = 0; left < n - 1; left += width) {
    const Range cols = part(left, width, n - 1);
    const Matrix band = strided_as(x.block({0, n}, cols), kind);
    for (Size j = cols.begin; j < cols.end; ++j) {
      std::memcpy(triangle.element(triangle.storage().position(j + 1, j)),
                  band.element(band.offset() + j + 1 + (j - left) * band.leading_dim()),
                  (n - j - 1) * size_of(kind.type));
    }
    client().check_interrupt();
  }
  return triangle;
}

const Matrix& stored(const Matrix& distances) {
  try {
    return settle(distances);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Memory || !is_lazy(distances)) throw;
    throw Error(ErrorKind::Memory,
                text(error.what(),
                     " hclust() of distLazy(x) stores no distances with \"single\", nor with ",
                     "\"ward.D2\" if the distance is Euclidean and x has no NA."));
  }
}

std::vector<Merge> by_height(std::vector<Merge> merges) {
  std::stable_sort(merges.begin(), merges.end(),
                   [](const Merge& a, const Merge& b) { return a.height < b.height; });
  return merges;
}

// Empty if a distance is not finite.
std::vector<Merge> find_merges(const Clustering& task) {
  if (task.linkage == Linkage::Centroid || task.linkage == Linkage::Median) {
    return merge_closest_pairs(task);
  }
  const auto table = fits_device(task) ? device_table(task) : host_table(task);
  if (!table) return {};
  UnionFind sets(static_cast<int>(task.sizes.size()));
  return by_height(task.linkage == Linkage::Single
                       ? merge_spanning_tree(*table, sets)
                       : merge_reciprocal_neighbours(*table, task.sizes));
}

// A row r is -r, and the cluster of step s is s, both from 1. Rows come before clusters, and of two
// of a kind the earlier comes first.
Tree write_tree(const std::vector<Merge>& merges, bool squared) {
  const auto steps = static_cast<int>(merges.size());
  Tree tree{std::vector<int>(2 * merges.size()), {}, {}};
  UnionFind sets(steps + 1);
  std::vector<int> names(steps + 1);
  for (int row = 0; row <= steps; ++row) names[row] = -(row + 1);
  for (int step = 0; step < steps; ++step) {
    const Merge& merge = merges[step];
    int first = names[sets.find(merge.a)], second = names[sets.find(merge.b)];
    if (first < 0 && second < 0 ? first < second : first > second) std::swap(first, second);
    tree.merge[step] = first;
    tree.merge[steps + step] = second;
    tree.height.push_back(squared ? std::sqrt(merge.height) : merge.height);
    sets.unite(merge.a, merge.b);
    names[sets.find(merge.a)] = step + 1;
  }

  for (std::vector<int> pending{steps}; !pending.empty();) {
    const int name = pending.back();
    pending.pop_back();
    if (name < 0) {
      tree.order.push_back(-name);
    } else {
      pending.insert(pending.end(), {tree.merge[steps + name - 1], tree.merge[name - 1]});
    }
  }
  return tree;
}

}  // namespace

std::optional<Tree> cluster(const Matrix& distances, const std::string& method,
                            const std::vector<double>& sizes) {
  const bool squared = method == "ward.D2";
  const auto from_rows = merge_lazy_distances(distances, method, sizes);
  const std::vector<Merge> merges =
      from_rows
          ? by_height(*from_rows)
          : find_merges({lower_triangle(stored(distances)), linkage_named(method), squared, sizes});
  if (merges.empty()) return std::nullopt;
  return write_tree(merges, squared);
}

}  // namespace clstats
