// A 64-bit multiply-xorshift checksum against accidental damage. Saved objects hold it, so it never
// changes.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace clstats {

// Every step is a bijection of the state, so damage to a single word is always seen.
inline std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t state = bytes.size();
  const auto mix = [&state](const char* from, std::size_t length) {
    std::uint64_t word = 0;
    std::memcpy(&word, from, length);
    state = (state ^ word) * 0x9E3779B97F4A7C15U;
    state ^= state >> 32U;
  };
  std::size_t at = 0;
  for (; at + 8 <= bytes.size(); at += 8) mix(bytes.data() + at, 8);
  if (at < bytes.size()) mix(bytes.data() + at, bytes.size() - at);
  return state;
}

}  // namespace clstats
