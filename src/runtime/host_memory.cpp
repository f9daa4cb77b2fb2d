#include "runtime/host_memory.h"

#include "runtime/error.h"
#include "runtime/platform.h"

namespace clstats {
namespace {

constexpr Size kUncheckedBytes = 32 * kMiB;  // Reading /proc costs more than it saves.

}  // namespace

void require_host_memory(double bytes, const std::string& what, const std::string& advice) {
  if (bytes <= kUncheckedBytes) return;
  // One collection destroys dropped objects, and the next frees the vectors that they held.
  double room = available_host_memory();
  for (int round = 0; round < 2 && bytes > room; ++round) {
    client().collect_garbage(true);
    room = available_host_memory();
  }
  if (bytes <= room) return;
  throw Error(ErrorKind::Memory, text(what, " needs ", format_bytes(bytes),
                                      ", but the host is out of memory: ", format_bytes(room),
                                      " is available. ", advice));
}

HostAllocation allocate_host(DType type, Size count) {
  HostAllocation memory = client().allocate(type, count);
  prefer_huge_pages(memory.data, count * size_of(type));
  return memory;
}

}  // namespace clstats
