#include "linalg/secular.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/lapack.h"
#include "runtime/thread_pool.h"

namespace clstats {
namespace {

constexpr double kDeflationTolerance = 0x1p-51;

// Rows of a square problem that are worth a thread.
Size secular_grain(Size order) { return std::max<Size>(1, 64 * kKiB / std::max<Size>(1, order)); }

}  // namespace

RankOneUpdate::RankOneUpdate(std::vector<double> d, std::vector<double> z, double rho)
    : order_(static_cast<Size>(d.size())) {
  const double square = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
  for (double& element : z) element /= std::sqrt(square);
  deflate(d, z, rho * square);
  const std::vector<Eigenpair> roots = find_roots(rho * square);
  if (roots.size() > 2) refit_weights(roots);
  pairs_.insert(pairs_.end(), roots.begin(), roots.end());
  std::stable_sort(pairs_.begin(), pairs_.end(),
                   [](const Eigenpair& a, const Eigenpair& b) { return a.value > b.value; });
}

// Deflation (laed2) sets aside the elements with a negligible weight, and one of each two that
// nearly coincide, after a Givens rotation has moved its weight into the other.
void RankOneUpdate::deflate(std::vector<double>& d, std::vector<double>& z, double rho) {
  std::vector<Size> increasing(order_);
  std::iota(increasing.begin(), increasing.end(), 0);
  std::stable_sort(increasing.begin(), increasing.end(),
                   [&d](Size a, Size b) { return d[a] < d[b]; });

  for (const Size k : increasing) {
    if (rho * std::abs(z[k]) <= kDeflationTolerance) {
      pairs_.push_back({d[k], k});
      continue;
    }
    if (!elements_.empty()) {
      const Size last = elements_.back();
      const double length = std::hypot(z[last], z[k]);
      const double c = z[k] / length;
      const double s = -z[last] / length;
      const double spacing = d[k] - d[last];
      if (std::abs(spacing * c * s) <= kDeflationTolerance) {
        rotations_.push_back({last, k, c, s});
        pairs_.push_back({d[last] + spacing * s * s, last});
        d[k] -= spacing * s * s;
        z[k] = length;
        elements_.pop_back();
      }
    }
    elements_.push_back(k);
  }
  for (const Size k : elements_) {
    poles_.push_back(d[k]);
    weights_.push_back(z[k]);
  }
}

std::vector<RankOneUpdate::Eigenpair> RankOneUpdate::find_roots(double rho) {
  const auto count = static_cast<Size>(poles_.size());
  std::vector<Eigenpair> roots(count);
  if (count <= 2) few_vectors_.resize(roots.size() * roots.size());
  parallel_for(count, secular_grain(count), [&](Range chunk) {
    std::vector<double> gaps(count);
    for (Size k = chunk.begin; k < chunk.end; ++k) {
      const double value =
          lapack::laed4(count, k, poles_.data(), weights_.data(), rho, gaps.data());
      const Size pole = k + 1 < count && std::abs(gaps[k + 1]) < std::abs(gaps[k]) ? k + 1 : k;
      roots[k] = {value, k, pole, -gaps[pole]};
      if (count <= 2) std::copy(gaps.begin(), gaps.end(), few_vectors_.begin() + k * count);
    }
  });
  return roots;
}

// The weights, up to a common factor, for which the computed roots are exact (Loewner's formula).
void RankOneUpdate::refit_weights(const std::vector<Eigenpair>& roots) {
  const auto count = static_cast<Size>(roots.size());
  parallel_for(count, secular_grain(count), [&](Range chunk) {
    for (Size i = chunk.begin; i < chunk.end; ++i) {
      double product = -gap(i, roots[i]);
      for (Size k = 0; k < count; ++k) {
        if (k != i) product *= gap(i, roots[k]) / (poles_[i] - poles_[k]);
      }
      weights_[i] = std::copysign(std::sqrt(product), weights_[i]);
    }
  });
}

void RankOneUpdate::write_vector(Size k, double* into) const {
  const Eigenpair& pair = pairs_[k];
  const auto count = static_cast<Size>(poles_.size());
  std::fill_n(into, order_, 0.0);
  if (pair.pole < 0) {
    into[pair.element] = 1;
  } else {
    double square = 0;
    for (Size i = 0; i < count; ++i) {
      const double value =
          count <= 2 ? few_vectors_[pair.element * count + i] : weights_[i] / gap(i, pair);
      into[elements_[i]] = value;
      square += value * value;
    }
    const double scale = 1 / std::sqrt(square);
    for (const Size element : elements_) into[element] *= scale;
  }
  for (auto givens = rotations_.rbegin(); givens != rotations_.rend(); ++givens) {
    const double first = into[givens->first];
    into[givens->first] = givens->cosine * first - givens->sine * into[givens->second];
    into[givens->second] = givens->sine * first + givens->cosine * into[givens->second];
  }
}

}  // namespace clstats
