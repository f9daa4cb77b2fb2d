// runtime/platform.h on Windows. It is a compilation unit of its own, because the macros of
// <windows.h> take names such as `near` and `ERROR`.
#include "runtime/platform.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <limits>

namespace clstats {
namespace {

// Empty unless the text is valid.
std::wstring widen(const std::string& utf8) {
  const auto bytes = static_cast<int>(utf8.size());
  std::wstring wide(utf8.size(), L'\0');
  wide.resize(
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, utf8.data(), bytes, wide.data(), bytes));
  return wide;
}

}  // namespace

// Windows has no fork().
void mark_milestone(Milestone /*milestone*/) {}

bool forked_since(Milestone /*milestone*/) { return false; }

std::string load_failure(const std::string& library) {
  if (LoadLibraryExW(widen(library).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32) != nullptr) {
    return "";
  }
  const DWORD code = GetLastError();
  return code == ERROR_MOD_NOT_FOUND ? "it was not found" : "error " + std::to_string(code);
}

// What the process can still commit, in memory and the page file.
double free_system_memory(const std::string& /*root*/) {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (GlobalMemoryStatusEx(&status) == 0) return std::numeric_limits<double>::infinity();
  return static_cast<double>(status.ullAvailPageFile);
}

double available_address_space() { return std::numeric_limits<double>::infinity(); }

double free_heap() { return 0; }

// Large pages need a privilege, and must be asked for at allocation.
void prefer_huge_pages(char* /*data*/, Size /*bytes*/) {}

void write_atomically(const std::string& path, std::string_view bytes) {
  const std::wstring target = widen(path);
  if (target.empty()) return;
  const std::wstring temporary = target + L"." + std::to_wstring(GetCurrentProcessId()) + L"-" +
                                 std::to_wstring(GetTickCount());
  HANDLE file = CreateFileW(temporary.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_NEW,
                            FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file == INVALID_HANDLE_VALUE) return;
  DWORD written = 0;
  const bool whole =
      WriteFile(file, bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) != 0 &&
      written == bytes.size();
  if (CloseHandle(file) == 0 || !whole ||
      MoveFileExW(temporary.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) == 0) {
    DeleteFileW(temporary.c_str());
  }
}

// A named mutex lasts as long as a handle to it. Nobody locks it. Another user's cannot be opened.
Claim claim_name(const std::string& name) {
  HANDLE holder = CreateMutexW(nullptr, FALSE, widen("Global\\" + name).c_str());
  const DWORD outcome = GetLastError();
  if (holder == nullptr) return outcome == ERROR_ACCESS_DENIED ? Claim::Taken : Claim::Unsupported;
  if (outcome != ERROR_ALREADY_EXISTS) return Claim::Granted;
  CloseHandle(holder);
  return Claim::Taken;
}

}  // namespace clstats

#endif
