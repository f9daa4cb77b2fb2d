// Chooses the algorithm and the place for a method, and writes its joins as a tree.
#include "cluster/hclust.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include "cluster/hclust_table.h"
#include "matrix/copy.h"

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
  if (x.is_triangle() && x.is_whole()) return x;
  const Kind kind =
      x.kind().at(Place::Host).of(x.type() == DType::Float ? x.type() : DType::Double);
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

// Empty if a distance is not finite.
std::vector<Join> find_joins(const Clustering& task) {
  if (task.linkage == Linkage::Centroid || task.linkage == Linkage::Median) {
    return join_closest_pairs(task);
  }
  const auto table = fits_device(task) ? device_table(task) : host_table(task);
  if (!table) return {};
  std::vector<Join> joins = task.linkage == Linkage::Single
                                ? join_spanning_tree(*table, static_cast<int>(task.sizes.size()))
                                : join_reciprocal_pairs(*table, task.sizes);
  std::stable_sort(joins.begin(), joins.end(),
                   [](const Join& a, const Join& b) { return a.height < b.height; });
  return joins;
}

// A row r is -r, and the cluster of step s is s, both from 1. Rows come before clusters, and of two
// of a kind the earlier comes first.
Tree write_tree(const std::vector<Join>& joins, bool squared) {
  const auto steps = static_cast<int>(joins.size());
  Tree tree{std::vector<int>(2 * joins.size()), {}, {}};
  RowSets sets(steps + 1);
  std::vector<int> names(steps + 1);
  for (int row = 0; row <= steps; ++row) names[row] = -(row + 1);
  for (int step = 0; step < steps; ++step) {
    const Join& join = joins[step];
    int first = names[sets.find(join.a)], second = names[sets.find(join.b)];
    if (first < 0 && second < 0 ? first < second : first > second) std::swap(first, second);
    tree.merge[step] = first;
    tree.merge[steps + step] = second;
    tree.height.push_back(squared ? std::sqrt(join.height) : join.height);
    sets.unite(join.a, join.b);
    names[sets.find(join.a)] = step + 1;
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

RowSets::RowSets(int n) : parents_(n) { std::iota(parents_.begin(), parents_.end(), 0); }

int RowSets::find(int row) {
  while (parents_[row] != row) row = parents_[row] = parents_[parents_[row]];
  return row;
}

bool RowSets::unite(int a, int b) {
  a = find(a);
  b = find(b);
  parents_[std::max(a, b)] = std::min(a, b);
  return a != b;
}

// A join costs as much as there are clusters left.
void report_clusters_left(Size left, Size n) {
  const double share = static_cast<double>(left) / static_cast<double>(n);
  if (left < n) client().report_progress(1 - share * share);
  client().check_interrupt();
}

std::optional<Tree> cluster(const Matrix& distances, const std::string& method,
                            const std::vector<double>& sizes) {
  const Clustering task{lower_triangle(distances), linkage_named(method), method == "ward.D2",
                        sizes};
  const std::vector<Join> joins = find_joins(task);
  if (joins.empty()) return std::nullopt;
  return write_tree(joins, task.squared);
}

}  // namespace clstats
