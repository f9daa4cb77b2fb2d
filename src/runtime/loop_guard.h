// Turns loops that the driver has cut short (Quirks::cuts_long_loops) into an error.
//
// Once a work-item's passes are used up, each of its later loops ends after one or two. So every
// kernel is given a last loop of known length, and raises a flag if that ends early.
#pragma once

#include <string>

#include "runtime/opencl.h"

namespace clstats {

class Context;

// Gives each kernel that last loop, and the flag as a last parameter.
std::string with_loop_guards(std::string source);

class LoopGuard {
 public:
  // Binds the flag of a kernel whose source has been through with_loop_guards().
  LoopGuard(Context& context, cl_kernel kernel);

  // Waits for the kernel, and throws if its loops were cut short.
  void check_launch() const;

 private:
  void lower_flag() const;

  Context& context_;
  OwnedMemory flag_;
};

}  // namespace clstats
