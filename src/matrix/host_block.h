// Elements in host memory, and conversions between their types.
#pragma once

#include "runtime/client.h"

namespace clstats {

struct HostBlock {
  HostAllocation memory;
  bool visible = false;  // The client can see this memory too, so it must never change.
};

// Converts `count` elements as R's as.double(), as.integer() and as.logical() do. A float holds
// NA as the NaN whose payload is 1954, like a double. Returns false if a finite value did not
// fit. Safe on any thread.
bool convert(DType from_type, const char* from, DType to_type, char* to, Size count);

// Tells the user that convert() returned false.
void warn_out_of_range(DType to_type);

// Writes one NA.
void put_missing(DType type, char* to);

}  // namespace clstats
