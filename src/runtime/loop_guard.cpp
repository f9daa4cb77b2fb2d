#include "runtime/loop_guard.h"

#include <array>

#include "runtime/context.h"
#include "runtime/error.h"

namespace clstats {
namespace {

// The flag, and the number of passes, which the compiler must not know.
constexpr std::array<cl_uint, 2> kLoweredFlag{0, 16};

constexpr const char* kLastLoop = R"(
static inline __attribute__((always_inline)) void last_loop(__global volatile uint* flag) {
  uint passes = 0;
  do ++passes; while (passes < flag[1]);
  if (passes < flag[1]) flag[0] = 1;
}
)";

// Calls last_loop() wherever the kernel returns whose body opens at `at`.
void guard_body(std::string& source, std::size_t at) {
  for (int depth = 0; at < source.size(); ++at) {
    if (source.compare(at, 7, "return;") == 0) source.insert(at + 6, " last_loop(loop_flag)");
    depth += source[at] == '{' ? 1 : source[at] == '}' ? -1 : 0;
    if (depth == 0) break;
  }
  source.insert(at, "last_loop(loop_flag); ");
}

}  // namespace

std::string with_loop_guards(std::string source) {
  constexpr std::size_t none = std::string::npos;
  for (std::size_t at = source.find("__kernel"); at != none; at = source.find("__kernel", at + 1)) {
    const bool in_comment = source.find("//", source.rfind('\n', at) + 1) < at;
    const std::size_t body = source.find('{', at);
    if (in_comment || body == none) continue;
    guard_body(source, body);
    source.insert(source.rfind(')', body), ", __global volatile uint* loop_flag");
  }
  return kLastLoop + source;
}

LoopGuard::LoopGuard(Context& context, cl_kernel kernel) : context_(context) {
  cl_int status = CL_SUCCESS;
  flag_.reset(
      clCreateBuffer(context.handle(), CL_MEM_READ_WRITE, sizeof kLoweredFlag, nullptr, &status));
  check(status, "load a kernel");
  lower_flag();
  cl_uint parameters = 0;
  check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, nullptr),
        "load a kernel");
  cl_mem flag = flag_.get();
  check(clSetKernelArg(kernel, parameters - 1, sizeof(cl_mem), &flag), "load a kernel");
}

void LoopGuard::lower_flag() const {
  check(clEnqueueWriteBuffer(context_.queue(), flag_.get(), CL_TRUE, 0, sizeof kLoweredFlag,
                             kLoweredFlag.data(), 0, nullptr, nullptr),
        "receive data");
}

void LoopGuard::check_launch() const {
  cl_uint raised = 0;
  check(clEnqueueReadBuffer(context_.queue(), flag_.get(), CL_TRUE, 0, sizeof raised, &raised, 0,
                            nullptr, nullptr),
        "complete a computation");
  if (raised == 0) return;
  lower_flag();
  throw Error(ErrorKind::Device, text("The driver of the device (", context_.device().name,
                                      ") cannot run loops as long as these data need. Choose "
                                      "another device with setContext(), such as PoCL's."));
}

}  // namespace clstats
