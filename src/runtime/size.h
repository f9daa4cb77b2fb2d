// The one type of sizes, offsets and byte counts.
#pragma once

#include <cstdint>

namespace clstats {

using Size = std::int64_t;

constexpr Size kKiB = 1024;
constexpr Size kMiB = 1024 * kKiB;

constexpr Size ceil_div(Size value, Size step) { return (value + step - 1) / step; }
constexpr Size round_up(Size value, Size step) { return ceil_div(value, step) * step; }

// The half-open interval [begin, end).
struct Range {
  Size begin = 0;
  Size end = 0;

  constexpr Size size() const { return end - begin; }
  constexpr bool operator==(const Range& other) const {
    return begin == other.begin && end == other.end;
  }
};

// The part of [0, limit) that starts at `begin` and is at most `length` long.
constexpr Range part(Size begin, Size length, Size limit) {
  return {begin, begin + length < limit ? begin + length : limit};
}

}  // namespace clstats
