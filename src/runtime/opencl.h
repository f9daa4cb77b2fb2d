// The OpenCL C interface: status checks, owning (RAII) handles and string queries.
#pragma once

#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <cstring>
#include <memory>
#include <string>
#include <type_traits>

#include "runtime/platform.h"

namespace clstats {

// Throws unless `status` is success. `action` completes "The OpenCL device failed to ...".
void check(cl_int status, const char* action);

bool is_out_of_memory(cl_int status);

// Throws in a fork of a process that had started the drivers. Their threads do not survive fork(),
// so a child that calls them hangs.
void refuse_forked_child();

template <auto Release>
struct Releaser {
  template <typename T>
  void operator()(T* handle) const {
    if (!forked_since(Milestone::DriversStarted)) Release(handle);
  }
};

template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedContext = Owned<cl_context, clReleaseContext>;
using OwnedQueue = Owned<cl_command_queue, clReleaseCommandQueue>;
using OwnedMemory = Owned<cl_mem, clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, clReleaseProgram>;
using OwnedKernel = Owned<cl_kernel, clReleaseKernel>;

// The answer of a clGet*Info function, or "" if it has none.
template <typename Query, typename... Keys>
std::string query_string(Query query, Keys... keys) {
  std::size_t length = 0;
  if (query(keys..., 0, nullptr, &length) != CL_SUCCESS) return "";
  std::string value(length, '\0');
  if (query(keys..., length, value.data(), nullptr) != CL_SUCCESS) return "";
  value.resize(std::strlen(value.c_str()));
  value.erase(value.find_last_not_of(" \n") + 1);
  return value.erase(0, value.find_first_not_of(' '));
}

}  // namespace clstats
