// How much host memory can still be had. Linux grants allocations that it cannot back and kills
// the process later, and PoCL aborts on a failed one, so requests are checked first.
#pragma once

#include <functional>
#include <string>

#include "runtime/client.h"

namespace clstats {

// Address space for a driver to start, to open a device or to load its compiler. Each was seen to
// take up to 200 MB, besides threads. Requests for data leave this much alone.
constexpr Size kDriverReserve = 256 * kMiB;

// Bytes that can still be used, by the system or the user's option, and by `ulimit -v`.
double available_host_memory();

// Throws unless `bytes` more can be used. `what` starts the message and `advice` ends it. If memory
// is short, garbage is collected, and then `release` may free more.
void require_host_memory(double bytes, const std::string& what, const std::string& advice,
                         const std::function<void()>& release = nullptr);

// Throws unless `ulimit -v` leaves `bytes` for a step of the driver, which would crash or hang
// without them. `what` starts the message. Any thread may call it.
void require_address_space(Size bytes, const char* what);

// Uninitialised memory for `count` elements, on huge pages where the system has them.
HostAllocation allocate_host(DType type, Size count);

}  // namespace clstats
