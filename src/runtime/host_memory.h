// How much host memory can still be had. Linux grants allocations that it cannot back and kills
// the process later, and PoCL aborts on a failed one, so large requests are checked first.
#pragma once

#include <string>

#include "runtime/client.h"

namespace clstats {

// Throws unless `bytes` more can be used. `what` starts the message and `advice` ends it.
void require_host_memory(double bytes, const std::string& what, const std::string& advice);

// Uninitialised memory for `count` elements, on huge pages where the system has them.
HostAllocation allocate_host(DType type, Size count);

}  // namespace clstats
