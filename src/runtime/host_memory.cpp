#include "runtime/host_memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kUncheckedBytes = 32 * kMiB;  // Reading /proc costs more than it saves.
constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// The number after `label` on the first line of a file that starts with it.
std::optional<double> read_number(const std::string& path, const std::string& label = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.compare(0, label.size(), label) != 0) continue;
    double value = 0;
    if (std::istringstream(line.substr(label.size())) >> value) return value;
    break;
  }
  return std::nullopt;
}

double system_room() {
  if (const auto available = read_number("/proc/meminfo", "MemAvailable:")) {
    return (*available + read_number("/proc/meminfo", "SwapFree:").value_or(0)) * kKiB;
  }
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// Containers and batch schedulers limit memory through a control group or one of its parents.
double control_group_room() {
  double room = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.compare(0, 3, "0::") == 0;
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    std::string path = line.substr(line.find(':', line.find(':') + 1) + 1) + "/";
    while (path.find('/') != std::string::npos) {
      path.erase(path.rfind('/'));
      const auto limit =
          read_number(root + path + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
      if (!limit) continue;
      const auto used = read_number(root + path + "/memory.stat", unified ? "anon " : "total_rss ");
      room = std::min(room, *limit - used.value_or(0));
    }
  }
  return room;
}

// `ulimit -v`, less a reserve for the driver's compiler and for threads.
double address_space_room() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  const double used = read_number("/proc/self/status", "VmSize:").value_or(0) * kKiB;
  return static_cast<double>(limit.rlim_cur) - used - 256 * kMiB;
}

double host_room() {
  return std::max(0.0, std::min({system_room(), control_group_room(), address_space_room()}));
}

// First touching 4 KiB pages is slower than any transfer that fills them.
void prefer_huge_pages([[maybe_unused]] char* data, [[maybe_unused]] Size bytes) {
#ifdef MADV_HUGEPAGE
  constexpr Size huge = 2 * kMiB;
  void* start = data;
  auto space = static_cast<std::size_t>(bytes);
  if (std::align(huge, huge, start, space) != nullptr) {
    madvise(start, space / huge * huge, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

void require_host_memory(double bytes, const std::string& what, const std::string& advice) {
  if (bytes <= kUncheckedBytes) return;
  // One collection destroys dropped objects, and the next frees the vectors that they held.
  double room = host_room();
  for (int round = 0; round < 2 && bytes > room; ++round) {
    client().collect_garbage(true);
    room = host_room();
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
