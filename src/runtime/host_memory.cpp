#include "runtime/host_memory.h"

#include <algorithm>
#include <cmath>

#include "runtime/error.h"
#include "runtime/platform.h"

namespace clstats {
namespace {

// Measuring takes as long as a small operation, so requests may add up to this before it is done.
constexpr double kUnmeasuredBytes = 32 * kMiB;

struct Room {
  double bytes;
  const char* source;  // Follows "is available" in a message.
  const char* remedy;
};

// Freed memory often keeps its addresses. It may lie in pieces that are too small, so it stands in
// for no more than half of the reserve.
double address_room(bool counts_heap) {
  const double unused = available_address_space();
  const double heap = counts_heap && std::isfinite(unused) ? free_heap() : 0;
  return std::max(0.0, unused - kDriverReserve + std::min(heap, 0.5 * kDriverReserve));
}

// Negative while the option is unset.
double stated_room() { return client().number("host_memory"); }

Room measure_room() {
  const Room memory = stated_room() >= 0
                          ? Room{stated_room(), " by options(clstats.host_memory)", ""}
                          : Room{free_system_memory(client().string("system_root")), "",
                                 " If more is free than that, set options(clstats.host_memory)."};
  const Room addresses{address_room(true), " under `ulimit -v`", " Or raise that limit."};
  return addresses.bytes < memory.bytes ? addresses : memory;
}

}  // namespace

double available_host_memory() { return measure_room().bytes; }

void require_host_memory(double bytes, const std::string& what, const std::string& advice,
                         const std::function<void()>& release) {
  static double unmeasured = 0;  // What may still be asked for.
  const double stated = stated_room();
  // Passing `ulimit -v` is fatal, and R itself may have used up what the last measure found.
  if (bytes <= std::min(stated >= 0 ? stated : unmeasured, address_room(false))) {
    unmeasured = std::max(0.0, unmeasured - bytes);
    return;
  }
  // One collection destroys dropped objects, and the next frees the vectors that they held.
  Room room = measure_room();
  for (int round = 0; round < 2 && bytes > room.bytes; ++round) {
    client().collect_garbage(true);
    if (release) release();
    room = measure_room();
  }
  unmeasured = std::clamp(room.bytes - bytes, 0.0, kUnmeasuredBytes);
  if (bytes <= room.bytes) return;
  throw Error(ErrorKind::Memory, text(what, " needs ", format_bytes(bytes),
                                      ", but the host is out of memory: ", format_bytes(room.bytes),
                                      " is available", room.source, ". ", advice, room.remedy));
}

void require_address_space(Size bytes, const char* what) {
  const double room = available_address_space();
  if (static_cast<double>(bytes) <= room) return;
  throw Error(ErrorKind::Memory,
              text(what, " needs ", format_bytes(static_cast<double>(bytes)),
                   " of address space, but `ulimit -v` leaves ", format_bytes(room),
                   ". Raise that limit, or remove objects and call gc()."));
}

HostAllocation allocate_host(DType type, Size count) {
  HostAllocation memory = client().allocate(type, count);
  prefer_huge_pages(memory.data, count * size_of(type));
  return memory;
}

}  // namespace clstats
