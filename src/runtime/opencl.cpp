#include "runtime/opencl.h"

#include "runtime/error.h"

namespace clstats {
namespace {

const char* describe_status(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_INVALID_DEVICE:
      return "the device is busy or switched off";
    case CL_COMPILER_NOT_AVAILABLE:
      return "its driver has no kernel compiler";
    case CL_OUT_OF_RESOURCES:
      return "it ran out of resources or was reset";
    case CL_INVALID_COMMAND_QUEUE:
    case CL_INVALID_CONTEXT:
      return "the connection to it was lost, and R must be restarted";
    default:
      return "its driver refused the request";
  }
}

}  // namespace

bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  const bool memory = is_out_of_memory(status);
  throw Error(memory ? ErrorKind::Memory : ErrorKind::Device,
              text("The OpenCL device failed to ", action, ": ",
                   memory ? "it is out of memory" : describe_status(status), "."),
              text("OpenCL status ", status));
}

void refuse_forked_child() {
  if (!forked_since(Milestone::DriversStarted)) return;
  throw Error(ErrorKind::Fork,
              "This process is a fork (mclapply, multicore) of an R that had already used OpenCL, "
              "and OpenCL drivers do not survive a fork. Use separate R processes instead: "
              "parallel::makeCluster() or future::multisession.");
}

}  // namespace clstats
