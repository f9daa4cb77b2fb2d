// Random matrices from a grid of streams, with the numbers of clrng in its order: uniform,
// exponential (by inversion) and normal (Box-Muller).
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// As numbered in inst/kernels/random/draws.cl.
enum class DistributionType : std::uint8_t { Uniform, Bounded, Exponential, Normal };

struct Distribution {
  DistributionType type = DistributionType::Uniform;
  double shift = 0, scale = 1;
  double lower = 0, upper = 1;  // Of a bounded one.

  // In place of those numbers: R's two parameters, which are recycled and may be invalid.
  std::vector<Matrix> vectors{};

  // The ends are left out where `type` has numbers between them.
  static Distribution uniform(double min, double max, DType type);
  static Distribution exponential(double rate) {
    return {DistributionType::Exponential, 0, 1 / rate};
  }
  static Distribution normal(double mean, double sd) {
    return {DistributionType::Normal, mean, sd};
  }
};

// Fills the device matrix `out`, and returns the states afterwards. `states` has a row for each
// stream of a grid of `grid_rows` rows. An integer `out` gets the generator's own output.
Matrix fill_random(const Matrix& out, const Distribution& distribution, const Matrix& states,
                   Size grid_rows);

}  // namespace clstats
