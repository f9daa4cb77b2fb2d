// The two steps by which a download fills host memory: its pages are faulted in, and then written.
#pragma once

#include "runtime/size.h"

namespace clstats {

// Faults in memory that is about to be overwritten. Its values are lost.
void touch_pages(char* data, Size bytes);

// As memcpy(), but past the caches where the processor can do that. A large result would only push
// out the staging buffers that the link fills.
void copy_uncached(char* to, const char* from, Size bytes);

}  // namespace clstats
