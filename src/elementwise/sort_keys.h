// Sort keys, as inst/kernels/elementwise/sort/keys.cl makes them from elements.
#pragma once

#include <cstdint>

#include "runtime/context.h"

namespace clstats {

constexpr int kDigitBits = 8;
constexpr Size kRadix = Size{1} << kDigitBits;

using Key = std::uint64_t;  // Kernels drop the bits beyond the size of an element.

// An element's key is that of zero, plus or minus its magnitude's bits. The `unused` magnitudes
// next to zero, which are most of those that a real can have, may be left out.
struct KeyMap {
  Key zero, unused, missing;
  bool decreasing;

  Kernel& bind_to(Kernel& kernel) const {
    return kernel.bind_more(static_cast<Size>(zero), static_cast<Size>(unused),
                            static_cast<Size>(missing), decreasing);
  }
};

// With this as the key of zero, values have keys from 1 on. The largest integer has the last.
inline Key middle_key(DType type) { return (Key{1} << (8 * size_of(type) - 1)); }

inline ProgramSpec keyed_program(DType type, const char* file) {
  return ProgramSpec()
      .add("elementwise/sort/keys")
      .add(file)
      .define_bits("WORD", type)
      .define("REAL_KEYS", Size{type >= DType::Float});
}

}  // namespace clstats
