// Oclgrind claims every type of device, so clstats takes it for a GPU. Preloaded, this makes it a
// CPU, which gets other variants of the kernels.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t bytes, void* value,
                       size_t* length) {
  __typeof__(&clGetDeviceInfo) original = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  const cl_int status = original(device, key, bytes, value, length);
  if (key == CL_DEVICE_TYPE && value != NULL) *(cl_device_type*)value = CL_DEVICE_TYPE_CPU;
  return status;
}
