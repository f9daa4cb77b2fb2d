// The one exception that the lower layers throw. r/boundary.h turns it into an R condition.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace clstats {

enum class ErrorKind {
  Option,
  Type,
  Device,
  Context,
  Memory,
  Fork,
  Build,
  Saved,
  Convergence,
  Internal
};

// The suffix of the condition's class: "memory" gives `clstats_error_memory`.
const char* kind_name(ErrorKind kind);

class Error : public std::runtime_error {
 public:
  // `detail` is for text that does not belong in a message, such as a compiler's log.
  Error(ErrorKind kind, const std::string& message, std::string detail = "")
      : std::runtime_error(message), kind_(kind), detail_(std::move(detail)) {}

  ErrorKind kind() const { return kind_; }
  const std::string& detail() const { return detail_; }

 private:
  ErrorKind kind_;
  std::string detail_;
};

template <typename... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

// "3.2 GB", in powers of 1000, as `clstats.memory_limit = 3.2e9` is written.
std::string format_bytes(double bytes);

}  // namespace clstats
