// OpenCL for Windows, where neither Rtools nor RViennaCL has its headers or a library to link to.
// Each function is looked up in the system's OpenCL.dll at its first call. So a package loads
// without a driver, and then finds no platform.
//
// This is the part of Khronos's OpenCL 1.2 interface that clstats and ViennaCL use, for C++.
// tools/check-windows compares each type, number and signature with Khronos's own header.
// configure.win installs it for packages that have clstats in LinkingTo.
#ifndef CLSTATS_CL_H
#define CLSTATS_CL_H

#include <stddef.h>
#include <stdint.h>

#include <tuple>

#include "constants.h"

using cl_char = int8_t;
using cl_uchar = uint8_t;
using cl_short = int16_t;
using cl_ushort = uint16_t;
using cl_int = int32_t;
using cl_uint = uint32_t;
using cl_long = int64_t;
using cl_ulong = uint64_t;
using cl_float = float;
using cl_double = double;

using cl_platform_id = struct _cl_platform_id*;
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_mem = struct _cl_mem*;
using cl_program = struct _cl_program*;
using cl_kernel = struct _cl_kernel*;
using cl_event = struct _cl_event*;

using cl_bool = cl_uint;
using cl_build_status = cl_int;
using cl_context_properties = intptr_t;
using cl_command_queue_properties = cl_ulong;
using cl_device_exec_capabilities = cl_ulong;
using cl_device_fp_config = cl_ulong;
using cl_device_type = cl_ulong;
using cl_map_flags = cl_ulong;
using cl_mem_flags = cl_ulong;
using cl_device_info = cl_uint;
using cl_device_local_mem_type = cl_uint;
using cl_device_mem_cache_type = cl_uint;
using cl_kernel_arg_address_qualifier = cl_uint;
using cl_kernel_work_group_info = cl_uint;
using cl_platform_info = cl_uint;

namespace clstats {
namespace loader {

// LoadLibraryExW and GetProcAddress. Under names of their own they need no <windows.h>, whose
// macros clash with R's, and cannot disagree with it.
extern "C" void* clstats_load_library(const wchar_t*, void*, uint32_t) __asm__("LoadLibraryExW");
extern "C" void* clstats_find_symbol(void*, const char*) __asm__("GetProcAddress");

constexpr uint32_t kSearchSystem32 = 0x800;  // Never the working folder, or PATH.
constexpr cl_int kNoPlatform = -1001;        // What a loader without drivers answers.

inline void* find_function(const char* name) {
  static void* const library = clstats_load_library(L"OpenCL.dll", nullptr, kSearchSystem32);
  return library != nullptr ? clstats_find_symbol(library, name) : nullptr;
}

// A function either returns its status, or returns a pointer and has the status as last argument.
template <typename... Arguments>
cl_int missing(cl_int /*result*/, Arguments... /*arguments*/) {
  return kNoPlatform;
}
template <typename Object, typename... Arguments>
Object* missing(Object* /*result*/, Arguments... arguments) {
  cl_int* status = std::get<sizeof...(Arguments) - 1>(std::make_tuple(arguments...));
  if (status != nullptr) *status = kNoPlatform;
  return nullptr;
}

template <typename Name, typename Signature>
struct Function;

template <typename Name, typename Result, typename... Parameters>
struct Function<Name, Result(Parameters...)> {
  static Result call(Parameters... arguments) {
    static const auto found = reinterpret_cast<decltype(&call)>(find_function(Name::get()));
    return found != nullptr ? found(arguments...) : missing(Result{}, arguments...);
  }
};

}  // namespace loader
}  // namespace clstats

#define CLSTATS_OPENCL(name, ...)              \
  struct clstats_##name {                      \
    static const char* get() { return #name; } \
  };                                           \
  constexpr auto name = &clstats::loader::Function<clstats_##name, __VA_ARGS__>::call

CLSTATS_OPENCL(clGetPlatformIDs, cl_int(cl_uint, cl_platform_id*, cl_uint*));
CLSTATS_OPENCL(clGetDeviceIDs,
               cl_int(cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*));
CLSTATS_OPENCL(clGetPlatformInfo, cl_int(cl_platform_id, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetDeviceInfo, cl_int(cl_device_id, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetContextInfo, cl_int(cl_context, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetMemObjectInfo, cl_int(cl_mem, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetProgramInfo, cl_int(cl_program, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetProgramBuildInfo,
               cl_int(cl_program, cl_device_id, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetKernelInfo, cl_int(cl_kernel, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetKernelArgInfo, cl_int(cl_kernel, cl_uint, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetKernelWorkGroupInfo,
               cl_int(cl_kernel, cl_device_id, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetEventInfo, cl_int(cl_event, cl_uint, size_t, void*, size_t*));
CLSTATS_OPENCL(clGetEventProfilingInfo, cl_int(cl_event, cl_uint, size_t, void*, size_t*));

CLSTATS_OPENCL(clCreateContext,
               cl_context(const cl_context_properties*, cl_uint, const cl_device_id*,
                          void (*)(const char*, const void*, size_t, void*), void*, cl_int*));
CLSTATS_OPENCL(clCreateCommandQueue,
               cl_command_queue(cl_context, cl_device_id, cl_command_queue_properties, cl_int*));
CLSTATS_OPENCL(clCreateBuffer, cl_mem(cl_context, cl_mem_flags, size_t, void*, cl_int*));
CLSTATS_OPENCL(clCreateProgramWithSource,
               cl_program(cl_context, cl_uint, const char**, const size_t*, cl_int*));
CLSTATS_OPENCL(clCreateProgramWithBinary,
               cl_program(cl_context, cl_uint, const cl_device_id*, const size_t*,
                          const unsigned char**, cl_int*, cl_int*));
CLSTATS_OPENCL(clBuildProgram, cl_int(cl_program, cl_uint, const cl_device_id*, const char*,
                                      void (*)(cl_program, void*), void*));
CLSTATS_OPENCL(clCreateKernel, cl_kernel(cl_program, const char*, cl_int*));
CLSTATS_OPENCL(clCreateKernelsInProgram, cl_int(cl_program, cl_uint, cl_kernel*, cl_uint*));
CLSTATS_OPENCL(clSetKernelArg, cl_int(cl_kernel, cl_uint, size_t, const void*));

CLSTATS_OPENCL(clRetainContext, cl_int(cl_context));
CLSTATS_OPENCL(clReleaseContext, cl_int(cl_context));
CLSTATS_OPENCL(clRetainCommandQueue, cl_int(cl_command_queue));
CLSTATS_OPENCL(clReleaseCommandQueue, cl_int(cl_command_queue));
CLSTATS_OPENCL(clRetainMemObject, cl_int(cl_mem));
CLSTATS_OPENCL(clReleaseMemObject, cl_int(cl_mem));
CLSTATS_OPENCL(clRetainProgram, cl_int(cl_program));
CLSTATS_OPENCL(clReleaseProgram, cl_int(cl_program));
CLSTATS_OPENCL(clRetainKernel, cl_int(cl_kernel));
CLSTATS_OPENCL(clReleaseKernel, cl_int(cl_kernel));
CLSTATS_OPENCL(clRetainEvent, cl_int(cl_event));
CLSTATS_OPENCL(clReleaseEvent, cl_int(cl_event));

CLSTATS_OPENCL(clEnqueueReadBuffer, cl_int(cl_command_queue, cl_mem, cl_bool, size_t, size_t, void*,
                                           cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueWriteBuffer, cl_int(cl_command_queue, cl_mem, cl_bool, size_t, size_t,
                                            const void*, cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueCopyBuffer, cl_int(cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t,
                                           cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueFillBuffer, cl_int(cl_command_queue, cl_mem, const void*, size_t, size_t,
                                           size_t, cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueMapBuffer, void*(cl_command_queue, cl_mem, cl_bool, cl_map_flags, size_t,
                                         size_t, cl_uint, const cl_event*, cl_event*, cl_int*));
CLSTATS_OPENCL(clEnqueueUnmapMemObject,
               cl_int(cl_command_queue, cl_mem, void*, cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueNDRangeKernel,
               cl_int(cl_command_queue, cl_kernel, cl_uint, const size_t*, const size_t*,
                      const size_t*, cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueTask,
               cl_int(cl_command_queue, cl_kernel, cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueMarkerWithWaitList,
               cl_int(cl_command_queue, cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clEnqueueBarrierWithWaitList,
               cl_int(cl_command_queue, cl_uint, const cl_event*, cl_event*));
CLSTATS_OPENCL(clWaitForEvents, cl_int(cl_uint, const cl_event*));
CLSTATS_OPENCL(clFlush, cl_int(cl_command_queue));
CLSTATS_OPENCL(clFinish, cl_int(cl_command_queue));

#undef CLSTATS_OPENCL

#endif
