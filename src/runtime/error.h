// The one exception that the lower layers throw. r/boundary.h turns it into an R condition.
#pragma once

#include <initializer_list>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>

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
  [[gnu::noinline]] Error(ErrorKind kind, std::string_view message, std::string_view detail = {});

  ErrorKind kind() const { return kind_; }
  const std::string& detail() const { return detail_; }

 private:
  ErrorKind kind_;
  std::string detail_;
};

// A reference to anything that a stream can write. Its type is erased, so that the code for making
// a stream is compiled once and not for every message.
struct TextPart {
  TextPart(const char* chars)
      : value(chars),
        write([](std::ostream& out, const void* at) { out << static_cast<const char*>(at); }) {}
  template <typename T>
  TextPart(const T& part)
      : value(&part),
        write([](std::ostream& out, const void* at) { out << *static_cast<const T*>(at); }) {}

  const void* value;
  void (*write)(std::ostream&, const void*);
};

[[gnu::noinline]] std::string join_text(std::initializer_list<TextPart> parts);

template <typename... Parts>
std::string text(const Parts&... parts) {
  return join_text({parts...});
}

// "3.2 GB", in powers of 1000, as `clstats.memory_limit = 3.2e9` is written.
std::string format_bytes(double bytes);

}  // namespace clstats
