// The Matern covariance of one matrix of distances, at many sets of parameters.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// All have one element for each member.
struct MaternSets {
  std::vector<double> alpha, nu, phi;
};

// A batch of a real kind. No distance is negative, and `positive` holds all but the zeros.
Matrix matern_batch(const Matrix& d, Bounds positive, const MaternSets& sets, Kind kind);

}  // namespace clstats
