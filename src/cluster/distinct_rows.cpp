#include "cluster/distinct_rows.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string_view>

#include "matrix/copy.h"
#include "pairwise/lazy.h"

namespace clstats {
namespace {

constexpr Size kHashGrain = 256 * kKiB;  // Elements.

// Whether finite rows have a finite distance that their magnitudes bound, and 0 if they are equal.
bool is_like_norm(const Metric& metric) {
  const std::array<std::string_view, 6> names{"euclidean", "sqEuclidean", "manhattan",
                                              "maximum",   "minkowski",   "binary"};
  return std::find(names.begin(), names.end(), metric.name) != names.end();
}

// A strided matrix of doubles in host memory.
class HostRows {
 public:
  explicit HostRows(const Matrix& x)
      : x_(strided_as(x, x.kind().at(Place::Host).of(DType::Double))),
        values_(reinterpret_cast<const double*>(x_.element(x_.offset()))),
        ld_(x_.leading_dim()) {}

  // Infinite if a value is not finite.
  double largest_magnitude() const {
    double most = 0;
    for (Size j = 0; j < x_.cols(); ++j) {
      for (Size i = 0, rows = x_.rows(); i < rows; ++i) {
        most = std::isnan(at(i, j)) ? HUGE_VAL : std::max(most, std::abs(at(i, j)));
      }
      client().check_interrupt();
    }
    return most;
  }

  // For each row, the first that equals it: by open addressing.
  std::vector<int> first_copies() const {
    const std::vector<std::uint64_t> keys = hashes();
    std::vector<int> slots(2 * keys.size(), -1), first(keys.size());
    for (int row = 0; row < x_.rows(); ++row) {
      std::size_t slot = keys[row] % slots.size();
      while (slots[slot] >= 0 && !(keys[slots[slot]] == keys[row] && are_equal(slots[slot], row))) {
        slot = (slot + 1) % slots.size();
      }
      if (slots[slot] < 0) slots[slot] = row;
      first[row] = slots[slot];
      if (row % kHashGrain == 0) client().check_interrupt();
    }
    return first;
  }

 private:
  double at(Size i, Size j) const { return values_[i + j * ld_]; }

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
        for (Size i = rows.begin; i < rows.end; ++i) {
          const double value = at(i, j) + 0.0;  // Which is 0 for -0 too.
          std::uint64_t bits = 0;
          std::memcpy(&bits, &value, sizeof bits);
          const std::uint64_t mixed = (keys[i] ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
          keys[i] = mixed ^ mixed >> 29;
        }
      }
    });
    return keys;
  }

  Matrix x_;
  const double* values_;
  Size ld_;
};

// The powers of the gaps are summed over the columns, and Ward's criterion weighs that by the rows.
bool leaves_room(double magnitude, const Matrix& x, double p, DType real) {
  const double bits = std::max(p, 2.0) * std::log2(2 * magnitude + 1) +
                      std::log2(static_cast<double>(x.size())) / std::min(p, 1.0);
  return bits < (real == DType::Double ? 1020 : 124);
}

// Searches gather copies of the points, and need room for their lists.
Place place_for_search(Context& context, Size bytes) {
  const bool fits =
      bytes <= context.pool().most_in_one() && 6 * bytes <= context.pool().room(6 * bytes);
  return fits ? Place::Device : Place::Host;
}

}  // namespace

DistinctRows::DistinctRows(const Matrix& x, const Metric& metric, double p)
    : points(x), point_of(x.rows()) {
  Context& context = x.context();
  const DType real = promote(x.type(), context.real_for(DType::Integer));
  std::iota(point_of.begin(), point_of.end(), 0);
  if (!is_lazy(x) && x.cols() > 0 && is_like_norm(metric)) {
    const HostRows rows(x);
    const double magnitude = rows.largest_magnitude();
    is_tame = leaves_room(magnitude, x, p, real);
    if (std::isfinite(magnitude)) point_of = rows.first_copies();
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
  if (is_lazy(x)) return;
  const Place place = place_for_search(context, count() * x.cols() * size_of(real));
  const Index distinct{{}, {first_rows.begin(), first_rows.end()}};
  points = copy_as(count() < x.rows() ? chosen_rows(x, distinct) : x, x.kind().at(place).of(real));
}

}  // namespace clstats
