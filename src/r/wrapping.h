// The S4 object around an external pointer.
#pragma once

#include "r/boundary.h"

namespace clstats {

SEXP wrap_pointer(SEXP pointer, bool is_vector, bool is_view = false);

// The pointer of such an object.
SEXP address_slot(SEXP object);

}  // namespace clstats
