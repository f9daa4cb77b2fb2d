#pragma once

#include "r/boundary.h"

namespace clstats {

// A host matrix with the values of a logical, integer or double vector, which never changes them.
Matrix borrow_vector(SEXP values, Size rows, Size cols, Context& context);

}  // namespace clstats
