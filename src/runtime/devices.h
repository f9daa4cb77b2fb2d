// The OpenCL platforms and devices of this machine, enumerated on first use.
#pragma once

#include <string>
#include <vector>

#include "runtime/opencl.h"
#include "runtime/size.h"

namespace clstats {

constexpr const char* kPoclPlatform = "Portable Computing Language";

struct Platform {
  cl_platform_id id = nullptr;
  std::string name, vendor, version, extensions;
};

// Faults of drivers, which the package works round.
struct Quirks {
  // Intel's CPU runtime (2025.2, 2026.2) vectorises some accesses to local arrays of two dimensions
  // into scatters that write outside them. It also gives all work-items the first one's values from
  // a private array that is written at variable places.
  bool misvectorises_arrays = false;
  // In rusticl (22.3), clFinish() does not wait for commands that clFlush() has sent.
  bool finish_misses_flushed_work = false;
  // Mesa's llvmpipe ends a work-item's loops in silence once they have made 65,535 passes in all.
  bool cuts_long_loops = false;
};

struct Device {
  cl_device_id id = nullptr;
  int platform = 0;  // Position in Inventory::platforms.
  std::string kind;  // "gpu", "cpu", "accelerator" or "other".
  std::string name, vendor, driver, extensions;
  std::string architecture;  // "nvidia-9.0", "cpu-512" (vector bits), or empty.
  Size compute_units = 0, clock_mhz = 0;
  Size memory = 0, max_buffer = 0, local_memory = 0;
  Size max_group = 0;  // A kernel may allow less: see Context::fit_groups().
  std::vector<std::size_t> max_items;
  bool has_opencl_c_1_2 = false;
  bool available = false;  // Whether it is switched on and can build our kernels.
  bool has_double = false;
  bool shares_host_memory = false;
  bool rounds_float_division = false;
  // Whether queues may write to disjoint parts of one buffer at once, which OpenCL leaves
  // undefined.
  bool allows_concurrent_writes = false;
  Quirks quirks;
};

// 90 for the architecture "nvidia-9.0", and 0 for another maker's.
Size compute_capability(const std::string& architecture);

struct Inventory {
  std::vector<Platform> platforms;
  std::vector<Device> devices;  // Through all platforms, in order.
};

// Empty on a machine without OpenCL drivers.
const Inventory& inventory();

}  // namespace clstats
