// The OpenCL platforms and devices of this machine, enumerated on first use.
#pragma once

#include <string>
#include <vector>

#include "runtime/opencl.h"
#include "runtime/size.h"

namespace clstats {

struct Platform {
  cl_platform_id id = nullptr;
  std::string name, vendor, version, extensions;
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
  bool available = false;
  bool has_double = false;
  bool shares_host_memory = false;
  bool rounds_float_division = false;
};

struct Inventory {
  std::vector<Platform> platforms;
  std::vector<Device> devices;  // Through all platforms, in order.
};

// Empty on a machine without OpenCL drivers.
const Inventory& inventory();

}  // namespace clstats
