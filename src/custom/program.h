// Programs that users write. Drivers describe the parameters only of what they build from source,
// so these bypass the disk cache. The last few are kept in memory, in an LRU cache.
#pragma once

#include <map>
#include <variant>
#include <vector>

#include "runtime/context.h"

namespace clstats {

struct CustomParameter {
  std::string name;
  std::string type;   // As the driver spells it, such as "float*".
  std::string space;  // "buffer", "local" or "value".
};

using CustomValue = std::variant<cl_mem, cl_int, cl_uint, cl_long, cl_float, cl_double>;

class CustomKernel {
 public:
  CustomKernel(Context& context, cl_program program, const std::string& name);

  std::vector<CustomParameter> parameters() const;

  // Queues whole work-groups that cover `grid`, which has at most two extents. Without any, it
  // queues one work-item, or one group of the size that the kernel requires.
  void launch(const std::vector<CustomValue>& values, const std::vector<Size>& grid) const;

 private:
  std::array<std::size_t, 3> group_for(std::size_t rank) const;

  Context& context_;
  OwnedKernel handle_;
};

// The kernels of one source, by name.
using CustomProgram = std::map<std::string, CustomKernel>;

// Builds `source`, unless it is among the last few built. `label` names it in an error.
std::shared_ptr<const CustomProgram> custom_program(Context& context, const std::string& source,
                                                    const std::string& label);

}  // namespace clstats
