// An entry is the 16 hexadecimal digits of the checksum of the rest, the key, and the binary.
#include "runtime/program_cache.h"

#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>

#include "runtime/checksum.h"
#include "runtime/error.h"
#include "runtime/size.h"

namespace clstats {
namespace {

namespace fs = std::filesystem;

constexpr Size kCacheBytes = 32 * kMiB;
constexpr std::size_t kDigits = 16;
constexpr std::string_view kEntrySuffix = ".clbin";

std::string hex_checksum(std::string_view bytes) {
  return text(std::hex, std::setw(kDigits), std::setfill('0'), checksum(bytes));
}

std::string entry_path(const std::string& folder, const std::string& key) {
  return text(folder, "/", hex_checksum(key), kEntrySuffix);
}

// The folder may hold the user's own files. Only entries and their leftovers are touched.
void evict(const std::string& folder) {
  std::multimap<time_t, std::pair<std::string, Size>, std::greater<>> newest_first;
  std::error_code failed;
  for (fs::directory_iterator at(folder, failed), end; !failed && at != end; at.increment(failed)) {
    struct stat status {};
    if (at->path().filename().string().find(kEntrySuffix) == kDigits &&
        stat(at->path().c_str(), &status) == 0) {
      newest_first.insert({status.st_mtime, {at->path().string(), status.st_size}});
    }
  }
  Size total = 0;
  for (const auto& [time, entry] : newest_first) {
    total += entry.second;
    if (total > kCacheBytes) unlink(entry.first.c_str());
  }
}

}  // namespace

std::string load_cached(const std::string& folder, const std::string& key) {
  const std::string path = entry_path(folder, key);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size > kCacheBytes || status.st_size <= static_cast<Size>(kDigits + key.size())) {
    return "";
  }
  std::string entry(status.st_size, '\0');
  std::ifstream(path, std::ios::binary).read(entry.data(), status.st_size);
  if (entry.compare(0, kDigits, hex_checksum(std::string_view(entry).substr(kDigits))) != 0 ||
      entry.compare(kDigits, key.size(), key) != 0) {
    return "";
  }
  utime(path.c_str(), nullptr);
  return entry.substr(kDigits + key.size());
}

void store_cached(const std::string& folder, const std::string& key, const std::string& binary) {
  if (binary.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  const std::string path = entry_path(folder, key);
  std::string draft = path + ".XXXXXX";
  const int file = mkstemp(draft.data());
  if (file < 0) return;
  const std::string entry = hex_checksum(key + binary) + key + binary;
  const bool whole = write(file, entry.data(), entry.size()) == static_cast<ssize_t>(entry.size());
  if (close(file) != 0 || !whole || rename(draft.c_str(), path.c_str()) != 0) unlink(draft.c_str());
  evict(folder);
}

}  // namespace clstats
