#include "runtime/devices.h"

#include <cstdlib>
#include <sstream>

#include "runtime/client.h"
#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

// From the cl_nv_device_attribute_query extension.
constexpr cl_device_info kNvidiaMajor = 0x4000;
constexpr cl_device_info kNvidiaMinor = 0x4001;

// Zero where the device does not answer.
template <typename T>
Size device_number(cl_device_id id, cl_device_info key) {
  T value = 0;
  if (clGetDeviceInfo(id, key, sizeof value, &value, nullptr) != CL_SUCCESS) return 0;
  return static_cast<Size>(value);
}

// A loader without drivers, and a platform without devices, both answer with a failure.
template <typename Id, typename Query, typename... Keys>
std::vector<Id> list_ids(Query query, Keys... keys) {
  cl_uint count = 0;
  if (query(keys..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (query(keys..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

std::string device_kind(cl_device_id id) {
  const Size type = device_number<cl_device_type>(id, CL_DEVICE_TYPE);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return "gpu";
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";
  return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "other";
}

std::string device_architecture(const Device& device) {
  if (device.extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
    return text("nvidia-", device_number<cl_uint>(device.id, kNvidiaMajor), ".",
                device_number<cl_uint>(device.id, kNvidiaMinor));
  }
  if (device.kind != "cpu") return "";
  return text("cpu-", 32 * device_number<cl_uint>(device.id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
}

Quirks device_quirks(const Device& device, const Platform& platform) {
  Quirks quirks;
  quirks.misvectorises_arrays =
      device.extensions.find("cl_intel_vec_len_hint") != std::string::npos;
  quirks.finish_misses_flushed_work = platform.name == "rusticl";
  quirks.cuts_long_loops = device.name.rfind("llvmpipe", 0) == 0;
  return quirks;
}

Device describe_device(cl_device_id id, const Platform& platform, int position) {
  const auto string = [id](cl_device_info key) { return query_string(clGetDeviceInfo, id, key); };
  Device device;
  device.id = id;
  device.platform = position;
  device.kind = device_kind(id);
  device.name = string(CL_DEVICE_NAME);
  device.vendor = string(CL_DEVICE_VENDOR);
  device.driver = string(CL_DEVICE_VERSION) + " " + string(CL_DRIVER_VERSION);
  device.extensions = string(CL_DEVICE_EXTENSIONS);
  device.architecture = device_architecture(device);
  device.compute_units = device_number<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  device.clock_mhz = device_number<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  device.memory = device_number<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  device.max_buffer = device_number<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  device.local_memory = device_number<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  device.max_group = device_number<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  device.max_items.resize(device_number<cl_uint>(id, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, device.max_items.size() * sizeof(std::size_t),
                  device.max_items.data(), nullptr);
  const std::string language = string(CL_DEVICE_OPENCL_C_VERSION);
  device.has_opencl_c_1_2 =
      language.rfind("OpenCL C 1.0", 0) != 0 && language.rfind("OpenCL C 1.1", 0) != 0;
  device.available = device.has_opencl_c_1_2 &&
                     device_number<cl_bool>(id, CL_DEVICE_AVAILABLE) != 0 &&
                     device_number<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) != 0;
  device.has_double = device.extensions.find("cl_khr_fp64") != std::string::npos &&
                      std::getenv("CLSTATS_HIDE_FP64") == nullptr;
  device.shares_host_memory = device_number<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  device.rounds_float_division =
      (device_number<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
       CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  device.allows_concurrent_writes =
      platform.name == kPoclPlatform || platform.name == "NVIDIA CUDA";
  device.quirks = device_quirks(device, platform);
  return device;
}

Inventory take_inventory() {
  require_address_space(kDriverReserve, "Starting the OpenCL drivers");
  client().prepare_drivers(available_address_space());
  mark_milestone(Milestone::DriversStarted);
  Inventory found;
  for (cl_platform_id id : list_ids<cl_platform_id>(clGetPlatformIDs)) {
    const auto string = [id](cl_platform_info key) {
      return query_string(clGetPlatformInfo, id, key);
    };
    const Platform platform{id, string(CL_PLATFORM_NAME), string(CL_PLATFORM_VENDOR),
                            string(CL_PLATFORM_VERSION), string(CL_PLATFORM_EXTENSIONS)};
    for (cl_device_id device : list_ids<cl_device_id>(clGetDeviceIDs, id, CL_DEVICE_TYPE_ALL)) {
      found.devices.push_back(
          describe_device(device, platform, static_cast<int>(found.platforms.size())));
    }
    found.platforms.push_back(platform);
  }
  return found;
}

}  // namespace

Size compute_capability(const std::string& architecture) {
  int major = 0, minor = 0;
  char point = 0;
  const std::string_view maker = "nvidia-";
  if (architecture.compare(0, maker.size(), maker) != 0) return 0;
  std::istringstream(architecture.substr(maker.size())) >> major >> point >> minor;
  return 10 * Size{major} + minor;
}

const Inventory& inventory() {
  static const Inventory found = take_inventory();
  return found;
}

}  // namespace clstats
