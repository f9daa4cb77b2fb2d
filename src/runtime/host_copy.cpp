#include "runtime/host_copy.h"

#include <cstring>
#include <memory>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace clstats {

void touch_pages(char* data, Size bytes) {
  constexpr Size page = 4096;  // No system has smaller ones.
  volatile char* const memory = data;
  for (Size at = 0; at < bytes; at += page) memory[at] = 0;
}

void copy_uncached(char* to, const char* from, Size bytes) {
  Size done = 0;
#ifdef __SSE2__
  // Only whole cache lines can be written without being read, and short runs do not repay the
  // fence.
  constexpr Size line = 64, least = 64 * line, width = sizeof(__m128i);
  if (bytes >= least) {
    void* aligned = to;
    auto space = static_cast<std::size_t>(bytes);
    done = static_cast<char*>(std::align(line, line, aligned, space)) - to;
    std::memcpy(to, from, done);
    for (; done + line <= bytes; done += line) {
      for (Size at = done; at < done + line; at += width) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
      }
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace clstats
