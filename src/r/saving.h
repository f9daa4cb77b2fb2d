// External pointers that survive saving.
//
// R saves a pointer's protected field but not its address. That field holds an ALTREP raw vector
// whose contents, and serialised state, are a snapshot of the matrix as it is at that moment. So
// either version of serialisation brings back a null pointer with a plain raw vector beside it,
// and the matrix is restored from that on first use.
#pragma once

#include "r/boundary.h"

namespace clstats {

void register_saver(DllInfo* library);

}  // namespace clstats
