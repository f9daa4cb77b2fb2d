// Random matrices from a grid of streams, with the numbers of clrng in its order.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// In the order of random.cl.
enum class Law : std::uint8_t { Uniform, Bounded, Exponential, Normal };

struct Distribution {
  Law law = Law::Uniform;
  double shift = 0, scale = 1;
  double least = 0, most = 1;  // Of a bounded one.

  // The ends are left out where `type` has numbers between them.
  static Distribution uniform(double min, double max, DType type);
  static Distribution exponential(double rate) { return {Law::Exponential, 0, 1 / rate}; }
  static Distribution normal(double mean, double sd) { return {Law::Normal, mean, sd}; }
};

// Fills the device matrix `out`, and returns the states afterwards. `states` has a row for each
// stream of a grid of `grid_rows` rows. An integer `out` gets the generator's own output.
Matrix fill_random(const Matrix& out, const Distribution& distribution, const Matrix& states,
                   Size grid_rows);

}  // namespace clstats
