#include "runtime/table.h"

namespace clstats {

bool is_named(const Device& device, const std::string& name) {
  const Size least = !name.empty() && name.back() == '+' ? compute_capability(name) : 0;
  if (least > 0) return compute_capability(device.architecture) >= least;
  return name == "any" || name == device.kind || name == device.architecture || name == device.name;
}

std::string TableLine::word() {
  std::string field;
  std::getline(fields_ >> std::ws, field, ',');
  return field;
}

}  // namespace clstats
