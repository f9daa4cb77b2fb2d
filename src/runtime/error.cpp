#include "runtime/error.h"

#include <array>
#include <iomanip>
#include <sstream>

namespace clstats {

const char* kind_name(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Option:
      return "option";
    case ErrorKind::Type:
      return "type";
    case ErrorKind::Device:
      return "device";
    case ErrorKind::Context:
      return "context";
    case ErrorKind::Memory:
      return "memory";
    case ErrorKind::Fork:
      return "fork";
    case ErrorKind::Build:
      return "build";
    case ErrorKind::Saved:
      return "saved";
    case ErrorKind::Convergence:
      return "convergence";
    case ErrorKind::Internal:
      break;
  }
  return "internal";
}

Error::Error(ErrorKind kind, std::string_view message, std::string_view detail)
    : std::runtime_error(std::string(message)), kind_(kind), detail_(detail) {}

std::string join_text(std::initializer_list<TextPart> parts) {
  std::ostringstream out;
  for (const TextPart& part : parts) part.write(out, part.value);
  return out.str();
}

std::string format_bytes(double bytes) {
  constexpr std::array<const char*, 7> units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return text(std::setprecision(3), bytes, " ", units[unit]);
}

}  // namespace clstats
