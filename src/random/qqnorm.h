// The theoretical quantiles of a normal Q-Q plot, by Newton's method on the error function.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// shift + scale * qnorm(ppoints(n)), as a device vector of a real kind.
Matrix normal_scores(Kind kind, Size n, double shift, double scale);

}  // namespace clstats
