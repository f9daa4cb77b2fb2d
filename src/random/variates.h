// Random numbers by rejection, each from a substream of its own: the laws of
// inst/kernels/random/laws.
#pragma once

#include <string>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// Fills a new device matrix from the stream whose one state is `stream`, and returns the state
// afterwards. `parameters` are the three that the law takes, of which it may ignore the last.
Matrix fill_variates(const Matrix& out, const std::string& name,
                     const std::vector<Matrix>& parameters, const Matrix& stream);

}  // namespace clstats
