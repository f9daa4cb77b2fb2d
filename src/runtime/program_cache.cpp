// An entry is the 16 hexadecimal digits of the checksum of the rest, the key, and the binary.
#include "runtime/program_cache.h"

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>

#include "runtime/checksum.h"
#include "runtime/error.h"
#include "runtime/platform.h"

namespace clstats {
namespace {

namespace fs = std::filesystem;

constexpr Size kCacheBytes = 32 * kMiB;
constexpr std::size_t kDigits = 16;
constexpr std::string_view kEntrySuffix = ".clbin";

std::string hex_checksum(std::string_view bytes) {
  return text(std::setbase(16), std::setw(kDigits), std::setfill('0'), checksum(bytes));
}

std::string entry_path(const std::string& folder, const std::string& key) {
  return text(folder, "/", hex_checksum(key), kEntrySuffix);
}

// 0 unless it is a regular file.
Size file_bytes(const fs::path& path) {
  std::error_code failed;
  const auto bytes = static_cast<Size>(fs::file_size(path, failed));
  return failed ? 0 : bytes;
}

// The folder may hold the user's own files. Only entries and their leftovers are touched.
void evict(const fs::path& folder) {
  std::multimap<fs::file_time_type, std::pair<fs::path, Size>, std::greater<>> newest_first;
  std::error_code failed;
  for (fs::directory_iterator at(folder, failed), end; !failed && at != end; at.increment(failed)) {
    const fs::path& path = at->path();
    if (path.filename().native().find(fs::path(kEntrySuffix).native()) != kDigits) continue;
    std::error_code gone;
    const fs::file_time_type used = fs::last_write_time(path, gone);
    if (!gone) newest_first.insert({used, {path, file_bytes(path)}});
  }
  Size total = 0;
  for (const auto& [time, entry] : newest_first) {
    total += entry.second;
    if (total > kCacheBytes) fs::remove(entry.first, failed);
  }
}

}  // namespace

std::string load_cached(const std::string& folder, const std::string& key) {
  const fs::path path = fs::u8path(entry_path(folder, key));
  const Size bytes = file_bytes(path);
  if (bytes > kCacheBytes || bytes <= static_cast<Size>(kDigits + key.size())) return "";
  std::string entry(bytes, '\0');
  std::ifstream(path, std::ios::binary).read(entry.data(), bytes);
  if (entry.compare(0, kDigits, hex_checksum(std::string_view(entry).substr(kDigits))) != 0 ||
      entry.compare(kDigits, key.size(), key) != 0) {
    return "";
  }
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return entry.substr(kDigits + key.size());
}

void store_cached(const std::string& folder, const std::string& key, const std::string& binary) {
  if (binary.empty()) return;
  std::error_code ignored;
  fs::create_directories(fs::u8path(folder), ignored);
  write_atomically(entry_path(folder, key), hex_checksum(key + binary) + key + binary);
  evict(fs::u8path(folder));
}

}  // namespace clstats
