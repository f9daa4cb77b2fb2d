// The only file that includes Eigen.
#include "matrix/host_block.h"

#define EIGEN_DONT_VECTORIZE  // Conversions go element by element, to carry NA over.
#include <Eigen/Core>
#include <cmath>
#include <cstring>
#include <limits>

namespace clstats {
namespace {

constexpr std::int32_t kMissingInteger = std::numeric_limits<std::int32_t>::min();
constexpr std::uint32_t kMissingPayload = 1954;
constexpr std::uint32_t kMissingFloat = 0x7FC00000U | kMissingPayload;
constexpr std::uint64_t kMissingDouble = 0x7FF0000000000000U | kMissingPayload;

template <typename To, typename From>
To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

template <typename T>
using Stored = std::conditional_t<std::is_enum_v<T>, std::int32_t, T>;

template <typename T>
using Elements = Eigen::Array<Stored<T>, Eigen::Dynamic, 1>;

bool is_missing(std::int32_t value) { return value == kMissingInteger; }
bool is_missing(float value) {
  return std::isnan(value) && (same_bits<std::uint32_t>(value) & 0x3FFFFFU) == kMissingPayload;
}
bool is_missing(double value) {
  return std::isnan(value) &&
         static_cast<std::uint32_t>(same_bits<std::uint64_t>(value)) == kMissingPayload;
}

template <typename T>
Stored<T> missing() {
  if constexpr (std::is_same_v<T, double>)
    return same_bits<double>(kMissingDouble);
  else if constexpr (std::is_same_v<T, float>)
    return same_bits<float>(kMissingFloat);
  else
    return kMissingInteger;
}

template <typename To, typename From>
Stored<To> cast(From value, bool& fits) {
  if (is_missing(value)) return missing<To>();
  if constexpr (std::is_floating_point_v<To>) {
    const auto rounded = static_cast<To>(value);
    if (std::isinf(rounded) && !std::isinf(value)) fits = false;
    return rounded;
  } else {
    if (std::isnan(value)) return kMissingInteger;
    if (std::is_enum_v<To>) return value != 0;
    if (std::abs(static_cast<double>(value)) < 0x1p31) return static_cast<std::int32_t>(value);
    fits = false;
    return kMissingInteger;
  }
}

}  // namespace

bool convert(DType from_type, const char* from, DType to_type, char* to, Size count) {
  if (from_type == to_type) {
    std::memcpy(to, from, count * size_of(to_type));
    return true;
  }
  bool fits = true;
  with_type(from_type, [&](auto from_zero) {
    with_type(to_type, [&](auto to_zero) {
      using From = Stored<decltype(from_zero)>;
      using To = decltype(to_zero);
      const Eigen::Map<const Elements<From>> source(reinterpret_cast<const From*>(from), count);
      Eigen::Map<Elements<To>> target(reinterpret_cast<Stored<To>*>(to), count);
      for (Size k = 0; k < count; ++k) target[k] = cast<To>(source[k], fits);
    });
  });
  return fits;
}

void warn_out_of_range(DType to_type) {
  client().warn(to_type == DType::Float
                    ? "Values beyond the range of float (3.4e38) became infinite."
                    : "NAs introduced by coercion to integer range");
}

void put_missing(DType type, char* to) {
  convert(DType::Integer, reinterpret_cast<const char*>(&kMissingInteger), type, to, 1);
}

}  // namespace clstats
