#include "runtime/host_copy.h"

#include <algorithm>
#include <cstring>
#include <memory>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace clstats {
namespace {

constexpr Size kPageBytes = 4096;  // No system has smaller pages.

}  // namespace

void touch_pages(char* data, Size bytes) {
  volatile char* const memory = data;
  for (Size at = 0; at < bytes; at += kPageBytes) memory[at] = 0;
}

void copy_uncached(char* to, const char* from, Size bytes) {
  Size done = 0;
#ifdef __SSE2__
  // Only whole cache lines are written without being read, and short runs do not repay the fence.
  constexpr Size line = 64, least = 64 * line;
  if (bytes >= least) {
    void* aligned = to;
    auto space = static_cast<std::size_t>(bytes);
    done = static_cast<char*>(std::align(line, line, aligned, space)) - to;
    std::memcpy(to, from, done);
    for (; done + line <= bytes; done += line) {
      // The processor's own prefetching stops at the end of each page.
      _mm_prefetch(from + std::min(done + kPageBytes, bytes - 1), _MM_HINT_T1);
      const auto* source = reinterpret_cast<const __m128i*>(from + done);
      const __m128i parts[] = {_mm_loadu_si128(source), _mm_loadu_si128(source + 1),
                               _mm_loadu_si128(source + 2), _mm_loadu_si128(source + 3)};
      auto* target = reinterpret_cast<__m128i*>(to + done);
      _mm_stream_si128(target, parts[0]);
      _mm_stream_si128(target + 1, parts[1]);
      _mm_stream_si128(target + 2, parts[2]);
      _mm_stream_si128(target + 3, parts[3]);
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace clstats
