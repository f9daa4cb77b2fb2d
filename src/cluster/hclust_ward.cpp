// Ward's method from centroids. Clusters of m and n rows whose centroids are d apart join at a
// squared height of 2 d^2 / (1 / m + 1 / n), so the nearest is found by a search with divisors.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cluster/hclust_lazy.h"
#include "cluster/host_values.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "pairwise/lazy.h"
#include "pairwise/select_nearest.h"

namespace clstats {
namespace {

class CentroidTable final : public DissimilarityTable {
 public:
  CentroidTable(const Matrix& points, std::vector<double> sizes);

  std::vector<Nearest> find_nearest(const std::vector<int>& rows) override;
  void merge(const std::vector<Merge>& merges) override;
  void relabel(const std::vector<int>& /*labels*/) override {}
  Size batch_size() const override { return high_.context().device().kind == "cpu" ? kCell : 2048; }

  // Of the merges so far, in their order.
  const std::vector<double>& heights() const { return heights_; }

 private:
  void merge_batch(const Merge* merges, Size count);

  // Searches see the first. The second has what rounding took from it, which keeps the heights
  // accurate for tight clusters far from the origin.
  Matrix high_, low_;
  std::vector<double> sizes_;  // 0 for a slot that is given up.
  Index live_;
  std::vector<double> heights_, last_heights_;  // The second is for each slot.
};

CentroidTable::CentroidTable(const Matrix& points, std::vector<double> sizes)
    : high_(points),
      low_(Matrix::allocate(points.kind(), points.rows(), points.cols())),
      sizes_(std::move(sizes)),
      live_{{}, std::vector<Size>(sizes_.size())},
      last_heights_(sizes_.size()) {
  fill(low_, Element{low_.type()}.bytes.data());
  std::iota(live_.list.begin(), live_.list.end(), 0);
}

std::vector<Nearest> CentroidTable::find_nearest(const std::vector<int>& rows) {
  // A power of two, so that a pair's value is the same in every search.
  const double scale = std::ldexp(1, std::ilogb(*std::max_element(sizes_.begin(), sizes_.end())));
  SearchTerms terms;
  for (const Size slot : live_.list) terms.data_divisors.push_back(scale / sizes_[slot]);
  auto own = live_.list.begin();
  for (const int row : rows) {
    own = std::lower_bound(own, live_.list.end(), row);
    const auto place = static_cast<cl_int>(own - live_.list.begin());
    terms.excluded.push_back({place, place + 1});
    terms.query_divisors.push_back(terms.data_divisors[place]);
  }
  const Matrix queries = chosen_rows(high_, {{}, {rows.begin(), rows.end()}});
  const Neighbours found = nearest_neighbours(chosen_rows(high_, live_), &queries, 1,
                                              find_metric("sqEuclidean"), 2, terms);
  const std::vector<int> indices = read_integers(found.indices);
  const std::vector<double> values = read_doubles(found.distances);
  std::vector<Nearest> nearest;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    nearest.push_back({2 * scale * values[at], static_cast<int>(live_[indices[at] - 1])});
  }
  return nearest;
}

void CentroidTable::merge(const std::vector<Merge>& merges) {
  const auto count = static_cast<Size>(merges.size());
  const Size bytes = 8 * (high_.cols() + 1) * size_of(high_.type());
  const Size most = block_shape(high_.context(), count, 1, bytes).rows;
  for (Size first = 0; first < count; first += most) {
    merge_batch(&merges[first], part(first, most, count).size());
  }
  const auto is_gone = [&](Size slot) { return sizes_[slot] == 0; };
  live_.list.erase(std::remove_if(live_.list.begin(), live_.list.end(), is_gone), live_.list.end());
}

void CentroidTable::merge_batch(const Merge* merges, Size count) {
  Index both{{}, std::vector<Size>(2 * count)};
  std::vector<double> shares(count);
  for (Size at = 0; at < count; ++at) {
    both.list[at] = merges[at].a;
    both.list[count + at] = merges[at].b;
    shares[at] = merges[at].b_size / (merges[at].a_size + merges[at].b_size);
  }
  const Kind kind = high_.kind().at(Place::Device);
  const Matrix high = strided_as(chosen_rows(high_, both), kind);
  const Matrix low = strided_as(chosen_rows(low_, both), kind);
  const Matrix numbers = matrix_of(shares, count, kind);
  kind.context
      ->kernel(ProgramSpec().add("cluster/centroids").define("REAL", kind.type), "merge_centroids")
      .bind(high.buffer(), low.buffer(), count, high.cols(), numbers.buffer())
      .launch_over(count);
  both.list.resize(count);
  const Range cols{0, high.cols()};
  assign(high_, {both, {cols, {}}}, high.block({0, count}, cols), kind.type);
  assign(low_, {both, {cols, {}}}, low.block({0, count}, cols), kind.type);

  const std::vector<double> squares = read_doubles(numbers);
  for (Size at = 0; at < count; ++at) {
    const Merge& merge = merges[at];
    // Rounding must not put a cluster below its parts.
    last_heights_[merge.a] = std::max({2 * merge.a_size * shares[at] * squares[at],
                                       last_heights_[merge.a], last_heights_[merge.b]});
    heights_.push_back(last_heights_[merge.a]);
    sizes_[merge.a] += std::exchange(sizes_[merge.b], 0);
  }
}

}  // namespace

std::vector<Merge> merge_centroids(const Matrix& points, const std::vector<double>& sizes) {
  CentroidTable table(points, sizes);
  std::vector<Merge> merges = merge_reciprocal_neighbours(table, sizes);
  table.merge({merges.back()});  // The last round has only that, and leaves it unmade.
  for (std::size_t at = 0; at < merges.size(); ++at) merges[at].height = table.heights()[at];
  return merges;
}

}  // namespace clstats
