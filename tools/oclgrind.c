// Preloaded in front of Oclgrind by tools/oclgrind.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Oclgrind claims every type of device, so clstats takes it for a GPU. A CPU gets other variants of
// the kernels.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t bytes, void* value,
                       size_t* length) {
  __typeof__(&clGetDeviceInfo) original = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  const cl_int status = original(device, key, bytes, value, length);
  const char* kind = getenv("SIMULATED_KIND");
  if (key == CL_DEVICE_TYPE && value != NULL && kind != NULL && strcmp(kind, "cpu") == 0) {
    *(cl_device_type*)value = CL_DEVICE_TYPE_CPU;
  }
  return status;
}

// Names each kernel that is launched. Oclgrind's --inst-counts would too, but corrupts its own
// heap.
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* awaited, cl_event* event) {
  __typeof__(&clEnqueueNDRangeKernel) original = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
  __typeof__(&clGetKernelInfo) describe = dlsym(RTLD_NEXT, "clGetKernelInfo");
  char name[256] = "";
  describe(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  printf("Launched %s\n", name);
  return original(queue, kernel, dimensions, offset, items, group, waits, awaited, event);
}
