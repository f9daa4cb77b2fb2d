// Element types. A type is a run-time value: kernels get it as a build option.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/size.h"

namespace clstats {

// In order of promotion. Saved objects hold these numbers, so they never change.
enum class DType : std::uint8_t { Logical = 0, Integer = 1, Float = 2, Double = 3 };

constexpr std::array<DType, 4> kTypes{DType::Logical, DType::Integer, DType::Float, DType::Double};

// Stored as R stores a logical, but a type of its own because it converts differently.
enum class Logical : std::int32_t {};

// Calls f with a value of the host type that matches `type`.
template <typename F>
auto with_type(DType type, F&& f) {
  switch (type) {
    case DType::Logical:
      return f(Logical{});
    case DType::Integer:
      return f(std::int32_t{});
    case DType::Float:
      return f(float{});
    case DType::Double:
      break;
  }
  return f(double{});
}

constexpr Size size_of(DType type) { return type == DType::Double ? 8 : 4; }

// The name that users and kernels know the type by.
constexpr const char* type_name(DType type) {
  constexpr std::array<const char*, 4> names{"logical", "integer", "float", "double"};
  return names[static_cast<std::size_t>(type)];
}

constexpr DType promote(DType a, DType b) { return a < b ? b : a; }

}  // namespace clstats
