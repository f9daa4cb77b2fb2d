// The disk cache of program binaries, with least-recently-used (LRU) eviction. Every failure is a
// miss: the cache can cost time and nothing else.
#pragma once

#include <string>

namespace clstats {

// The binary stored under exactly this key, or "". Drivers crash on damaged binaries, so an entry
// is returned only if its checksum holds.
std::string load_cached(const std::string& folder, const std::string& key);

// Writes by rename, so that processes can share a folder, and evicts the least recently used.
void store_cached(const std::string& folder, const std::string& key, const std::string& binary);

}  // namespace clstats
