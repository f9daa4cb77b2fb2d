#include "cluster/centroids.h"

#include <cmath>
#include <utility>

#include "cluster/distinct_rows.h"
#include "cluster/host_values.h"
#include "cluster/sparse_rows.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/sparse.h"
#include "pairwise/lazy.h"

namespace clstats {
namespace {

double second_share(const Merge& merge) { return merge.b_size / (merge.a_size + merge.b_size); }

class DenseCentroids final : public Centroids {
 public:
  explicit DenseCentroids(const Matrix& points);

  Matrix high_parts(const Index& slots) const override {
    return gather(parts_, {slots, high_columns_}, parts_.type());
  }
  Matrix both_parts(const Index& slots) const override { return chosen_rows(parts_, slots); }
  std::vector<Joined> merge(const std::vector<Merge>& merges) override;

 private:
  void merge_batch(const Merge* merges, Size count, Joined* joined);

  Matrix parts_;
  Index high_columns_;
};

DenseCentroids::DenseCentroids(const Matrix& points)
    : parts_(Matrix::allocate(points.kind().at(place_for_search(
                                  points.context(), 2 * points.size() * size_of(points.type()))),
                              points.rows(), 2 * points.cols())) {
  for (Size j = 0; j < points.cols(); ++j) high_columns_.list.push_back(2 * j);
  fill(parts_, Element{parts_.type()}.bytes.data());
  assign(parts_, {{{0, points.rows()}, {}}, high_columns_}, strided_as(points, parts_.kind()),
         parts_.type());
}

std::vector<Centroids::Joined> DenseCentroids::merge(const std::vector<Merge>& merges) {
  const auto count = static_cast<Size>(merges.size());
  const Size bytes = 4 * (parts_.cols() + 2) * size_of(parts_.type());
  const Size most = block_shape(parts_.context(), count, 1, bytes).rows;
  std::vector<Joined> joined(count);
  for (Size first = 0; first < count; first += most) {
    merge_batch(&merges[first], part(first, most, count).size(), &joined[first]);
  }
  return joined;
}

void DenseCentroids::merge_batch(const Merge* merges, Size count, Joined* joined) {
  Index both{{}, std::vector<Size>(2 * count)};
  std::vector<double> shares(2 * count);
  for (Size at = 0; at < count; ++at) {
    both.list[at] = merges[at].a;
    both.list[count + at] = merges[at].b;
    shares[at] = second_share(merges[at]);
  }
  const Kind kind = parts_.kind().at(Place::Device);
  const Matrix parts = strided_as(both_parts(both), kind);
  const Matrix numbers = matrix_of(shares, count, kind);
  kind.context
      ->kernel(ProgramSpec().add("cluster/centroids").define("REAL", kind.type), "merge_centroids")
      .bind(parts.buffer(), count, high_columns_.size(), numbers.buffer())
      .launch_over(count);
  both.list.resize(count);
  const Range cols{0, parts.cols()};
  assign(parts_, {both, {cols, {}}}, parts.block({0, count}, cols), kind.type);

  const std::vector<double> found = read_doubles(numbers);
  for (Size at = 0; at < count; ++at) joined[at] = {found[at], found[count + at]};
}

// The host merges them, as it makes all compressed lines.
class SparseCentroids final : public Centroids {
 public:
  explicit SparseCentroids(const Matrix& points);

  Matrix high_parts(const Index& slots) const override { return compress(slots, 1); }
  Matrix both_parts(const Index& slots) const override { return compress(slots, 2); }
  std::vector<Joined> merge(const std::vector<Merge>& merges) override;

 private:
  struct Entry {
    int column;
    double high = 0, low = 0;
  };
  using Row = std::vector<Entry>;  // By column.

  Matrix compress(const Index& slots, int parts) const;
  Entry moved(Entry entry, double by) const;

  Kind kind_;
  Size cols_;
  std::vector<Row> rows_;
};

SparseCentroids::SparseCentroids(const Matrix& points)
    : kind_(points.kind()), cols_(points.cols()), rows_(points.rows()) {
  const Compressed& lines = Sparse::of(points)->rows();
  for (Size row = 0; row < points.rows(); ++row) {
    for_each_nonzero(lines, row, [&](int column, double value) {
      rows_[row].push_back({column, value});
    });
  }
}

Matrix SparseCentroids::compress(const Index& slots, int parts) const {
  SparseRowWriter out(kind_, parts * cols_);
  for (Size at = 0; at < slots.size(); ++at) {
    for (const Entry& entry : rows_[slots[at]]) {
      out.add(Size{parts} * entry.column, entry.high);
      if (parts == 2) out.add(Size{parts} * entry.column + 1, entry.low);
    }
    out.end_row();
  }
  return out.result();
}

// Knuth's two-sum, as in centroids.cl. The high part must be a value of the device's type.
SparseCentroids::Entry SparseCentroids::moved(Entry entry, double by) const {
  const double step = entry.low + by, sum = entry.high + step, taken = sum - entry.high;
  const double lost = (entry.high - (sum - taken)) + (step - taken);
  const double high = kind_.type == DType::Float ? static_cast<float>(sum) : sum;
  return {entry.column, high, (sum - high) + lost};
}

std::vector<Centroids::Joined> SparseCentroids::merge(const std::vector<Merge>& merges) {
  std::vector<Joined> all;
  for (const Merge& merge : merges) {
    const Row first = std::exchange(rows_[merge.a], {}), second = std::exchange(rows_[merge.b], {});
    Joined joined{0, 0};
    for (auto a = first.begin(), b = second.begin(); a != first.end() || b != second.end();) {
      const bool in_a = b == second.end() || (a != first.end() && a->column <= b->column);
      const bool in_b = a == first.end() || (b != second.end() && b->column <= a->column);
      const Entry own = in_a ? *a++ : Entry{b->column}, other = in_b ? *b++ : Entry{own.column};
      const double gap = (other.high - own.high) + (other.low - own.low);
      rows_[merge.a].push_back(moved(own, second_share(merge) * gap));
      joined.square += gap * gap;
      joined.low_length = std::hypot(joined.low_length, rows_[merge.a].back().low);
    }
    all.push_back(joined);
  }
  return all;
}

}  // namespace

std::unique_ptr<Centroids> Centroids::starting_at(const Matrix& points) {
  if (is_lazy(points)) return std::make_unique<SparseCentroids>(points);
  return std::make_unique<DenseCentroids>(points);
}

}  // namespace clstats
