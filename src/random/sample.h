// Random samples of positions, with or without replacement and weights, and free of bias.
#pragma once

#include <optional>

#include "matrix/matrix.h"

namespace clstats {

struct Weights {
  Matrix values;  // Finite and not negative. Enough are positive for the sample.
  double total;   // Finite, and right to a few digits.
};

struct Sample {
  Matrix positions;  // From 1, on the device: integers, or doubles if the population needs them.
  Matrix stream;     // The state afterwards.
};

// `stream` is one state, in the context to work in.
Sample sample(Size population, Size size, bool replace, const std::optional<Weights>& weights,
              const Matrix& stream);

}  // namespace clstats
