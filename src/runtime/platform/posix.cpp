// runtime/platform.h on Linux and macOS.
#include "runtime/platform.h"

#ifndef _WIN32

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <sstream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace clstats {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// The process that reached a milestone, or 0.
pid_t& process_at(Milestone milestone) {
  static std::array<pid_t, 2> processes{};
  return processes[static_cast<std::size_t>(milestone)];
}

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

double system_room(const std::string& root) {
  const std::string file = root + "/proc/meminfo";
  if (const auto available = read_number(file, "MemAvailable:")) {
    return (*available + read_number(file, "SwapFree:").value_or(0)) * kKiB;
  }
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

// Containers and batch schedulers limit memory through a control group or one of its parents.
// The kernel can drop cached files to make room, but not shared memory, such as files in /dev/shm.
double control_group_room(const std::string& root) {
  double room = kUnlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.compare(0, 3, "0::") == 0;
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string mount = root + (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory");
    std::string path = line.substr(line.find(':', line.find(':') + 1) + 1) + "/";
    while (path.find('/') != std::string::npos) {
      path.erase(path.rfind('/'));
      const auto limit =
          read_number(mount + path + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
      if (!limit) continue;
      const std::string statistics = mount + path + "/memory.stat";
      const double used = read_number(statistics, unified ? "anon " : "total_rss ").value_or(0) +
                          read_number(statistics, unified ? "shmem " : "total_shmem ").value_or(0);
      room = std::min(room, *limit - used);
    }
  }
  return room;
}

}  // namespace

void mark_milestone(Milestone milestone) { process_at(milestone) = getpid(); }

bool forked_since(Milestone milestone) {
  const pid_t process = process_at(milestone);
  return process != 0 && process != getpid();
}

std::string load_failure(const std::string& library) {
  return dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr ? "" : dlerror();
}

double free_system_memory(const std::string& root) {
  return std::max(0.0, std::min(system_room(root), control_group_room(root)));
}

double available_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  const double used = read_number("/proc/self/status", "VmSize:").value_or(0) * kKiB;
  return std::max(0.0, static_cast<double>(limit.rlim_cur) - used);
}

double free_heap() {
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
  return static_cast<double>(mallinfo2().fordblks);
#else
  return 0;
#endif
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

void write_atomically(const std::string& path, std::string_view bytes) {
  std::string temporary = path + ".XXXXXX";
  const int file = mkstemp(temporary.data());
  if (file < 0) return;
  const bool whole = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  if (close(file) != 0 || !whole || std::rename(temporary.c_str(), path.c_str()) != 0) {
    unlink(temporary.c_str());
  }
}

// The name is bound in Linux's abstract namespace of sockets, which is atomic and leaves no file.
// Nothing listens on it.
Claim claim_name([[maybe_unused]] const std::string& name) {
#ifdef __linux__
  const int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (holder < 0) return Claim::Unsupported;
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (bind(holder, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return Claim::Granted;
  }
  const bool taken = errno == EADDRINUSE;
  close(holder);
  if (taken) return Claim::Taken;
#endif
  return Claim::Unsupported;
}

}  // namespace clstats

#endif
