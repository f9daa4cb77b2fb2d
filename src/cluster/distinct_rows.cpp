#include "cluster/distinct_rows.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string_view>

#include "cluster/sparse_rows.h"
#include "elementwise/sparse_steps.h"
#include "matrix/copy.h"
#include "matrix/sparse.h"
#include "pairwise/lazy.h"
#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

constexpr Size kHashGrain = 256 * kKiB;  // Elements.
constexpr double kRecordBytes = 32;      // The least that the host keeps for a row.

// Whether finite rows have a finite distance that their magnitudes bound, and 0 if they are equal.
bool is_like_norm(const Metric& metric) {
  const std::array<std::string_view, 6> names{"euclidean", "sqEuclidean", "manhattan",
                                              "maximum",   "minkowski",   "binary"};
  return std::find(names.begin(), names.end(), metric.name) != names.end();
}

void add_to_hash(std::uint64_t& key, double value) {
  value += 0.0;  // Which is 0 for -0 too.
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  const std::uint64_t mixed = (key ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
  key = mixed ^ mixed >> 29;
}

// Infinite if a value is not finite.
double larger_magnitude(double most, double value) {
  return std::isnan(value) ? HUGE_VAL : std::max(most, std::abs(value));
}

// A strided matrix of doubles in host memory.
class HostRows {
 public:
  explicit HostRows(const Matrix& x)
      : x_(strided_as(x, x.kind().at(Place::Host).of(DType::Double))),
        values_(reinterpret_cast<const double*>(x_.element(x_.offset()))),
        ld_(x_.leading_dim()) {}

  double largest_magnitude() const {
    double most = 0;
    for (Size j = 0; j < x_.cols(); ++j) {
      for (Size i = 0, rows = x_.rows(); i < rows; ++i) most = larger_magnitude(most, at(i, j));
      client().check_interrupt();
    }
    return most;
  }

  bool are_equal(Size a, Size b) const {
    for (Size j = 0; j < x_.cols(); ++j) {
      if (at(a, j) != at(b, j)) return false;
    }
    return true;
  }

  std::vector<std::uint64_t> hashes() const {
    std::vector<std::uint64_t> keys(x_.rows());
    parallel_for(x_.rows(), std::max(kCell, kHashGrain / x_.cols()), [&](Range rows) {
      for (Size j = 0; j < x_.cols(); ++j) {
        for (Size i = rows.begin; i < rows.end; ++i) add_to_hash(keys[i], at(i, j));
      }
    });
    return keys;
  }

 private:
  double at(Size i, Size j) const { return values_[i + j * ld_]; }

  Matrix x_;
  const double* values_;
  Size ld_;
};

// The same for compressed rows.
struct SparseHostRows {
  Compressed lines;

  double largest_magnitude() const {
    const auto* values = reinterpret_cast<const double*>(lines.values.element(0));
    return std::accumulate(values, values + lines.entries(), 0.0, larger_magnitude);
  }

  bool are_equal(Size a, Size b) const { return nonzeros(a) == nonzeros(b); }

  std::vector<std::uint64_t> hashes() const {
    std::vector<std::uint64_t> keys(lines.lines());
    const Size grain = 1 + lines.lines() * kHashGrain / (lines.entries() + 1);
    parallel_for(lines.lines(), grain, [&](Range rows) {
      for (Size i = rows.begin; i < rows.end; ++i) {
        for_each_nonzero(lines, i, [&](int column, double value) {
          add_to_hash(keys[i], column);
          add_to_hash(keys[i], value);
        });
      }
    });
    return keys;
  }

  std::vector<std::pair<int, double>> nonzeros(Size row) const {
    std::vector<std::pair<int, double>> all;
    for_each_nonzero(lines, row,
                     [&](int column, double value) { all.emplace_back(column, value); });
    return all;
  }
};

// For each row, which is finite, the first that equals it: by open addressing.
template <typename Rows>
std::vector<int> first_copies(const Rows& rows) {
  const std::vector<std::uint64_t> keys = rows.hashes();
  std::vector<int> slots(2 * keys.size(), -1), first(keys.size());
  for (int row = 0; row < static_cast<int>(keys.size()); ++row) {
    std::size_t slot = keys[row] % slots.size();
    while (slots[slot] >= 0 &&
           !(keys[slots[slot]] == keys[row] && rows.are_equal(slots[slot], row))) {
      slot = (slot + 1) % slots.size();
    }
    if (slots[slot] < 0) slots[slot] = row;
    first[row] = slots[slot];
    if (row % kHashGrain == 0) client().check_interrupt();
  }
  return first;
}

// The powers of the gaps are summed over the columns, and Ward's criterion weighs that by the rows.
bool leaves_room(double magnitude, const Matrix& x, double p, DType real) {
  const double bits = std::max(p, 2.0) * std::log2(2 * magnitude + 1) +
                      std::log2(static_cast<double>(x.size())) / std::min(p, 1.0);
  return bits < (real == DType::Double ? 1020 : 124);
}

}  // namespace

Place place_for_search(Context& context, Size bytes) {
  const bool fits =
      bytes <= context.pool().most_in_one() && 6 * bytes <= context.pool().room(6 * bytes);
  return fits ? Place::Device : Place::Host;
}

DistinctRows::DistinctRows(const Matrix& x, const Metric& metric, double p) : points(x) {
  require_host_memory(kRecordBytes * static_cast<double>(x.rows()),
                      text("The record of ", x.rows(), " rows"), "Cluster a sample of them.");
  point_of.resize(x.rows());
  Context& context = x.context();
  const DType real = promote(x.type(), context.real_for(DType::Integer));
  std::iota(point_of.begin(), point_of.end(), 0);
  const auto compare = [&](const auto& rows) {
    const double magnitude = rows.largest_magnitude();
    is_tame = leaves_room(magnitude, x, p, real);
    if (std::isfinite(magnitude)) point_of = first_copies(rows);
  };
  if (x.cols() > 0 && is_like_norm(metric)) {
    if (is_lazy(x)) {
      const SparseHostRows rows{compressed_values(x)};
      compare(rows);
      points = Sparse(rows.lines, false).result(real);
    } else {
      compare(HostRows(x));
    }
  }
  for (int row = 0; row < x.rows(); ++row) {
    if (point_of[row] == row) {
      point_of[row] = static_cast<int>(count());
      first_rows.push_back(row);
      copies.push_back(1);
    } else {
      ++copies[point_of[row] = point_of[point_of[row]]];
    }
  }
  if (count() < x.rows())
    points = chosen_rows(points, {{}, {first_rows.begin(), first_rows.end()}});
  if (is_lazy(x)) return;
  const Place place = place_for_search(context, count() * x.cols() * size_of(real));
  points = copy_as(points, x.kind().at(place).of(real));
}

// The first few rows nearly always settle it.
bool has_distinct_rows(const Matrix& x, Size least) {
  for (Size wanted = 2 * least;; wanted *= 8) {
    const Index some{{0, std::min(wanted, x.rows())}, {}};
    const std::vector<int> first =
        is_lazy(x) ? first_copies(SparseHostRows{compressed_values(sparse_rows(x, some))})
                   : first_copies(HostRows(chosen_rows(x, some)));
    Size distinct = 0;
    for (Size row = 0; row < some.size(); ++row) distinct += Size{first[row] == row};
    if (distinct >= least || wanted >= x.rows()) return distinct >= least;
  }
}

}  // namespace clstats
