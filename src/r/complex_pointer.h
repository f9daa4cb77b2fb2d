// The external pointer of a complex matrix. It holds no matrix: its metadata hold the two real
// parts, and a mark in its protected field keeps it from being taken for a real matrix.
#pragma once

#include "r/boundary.h"

namespace clstats {

SEXP make_complex_pointer(SEXP metadata);

// Throws if `value` is such a pointer.
void refuse_complex(SEXP value);

}  // namespace clstats
