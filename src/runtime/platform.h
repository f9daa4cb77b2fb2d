// The operating system: every system call of the package, and all that it reads from /proc and
// /sys. Only the files in platform/ include the system's headers.
//
// On Windows a path is in UTF-8, whatever the code page. Open it through filesystem::u8path().
#pragma once

#include <string>
#include <string_view>

#include "runtime/size.h"

namespace clstats {

enum class Milestone { PackageLoaded, DriversStarted };

void mark_milestone(Milestone milestone);

// Whether the milestone was reached by an ancestor, of which this process is a fork.
bool forked_since(Milestone milestone);

// Why a shared library does not load, or "" if it does. It stays loaded, because drivers are not
// made to be unloaded. On Windows it is looked for in the system's folder alone.
std::string load_failure(const std::string& library);

// Bytes that this process can still use, by the system and its control groups. /proc and /sys are
// looked for in `root`.
double free_system_memory(const std::string& root);

// Bytes that `ulimit -v` still allows. Without a limit that is infinite, and quick to find.
double available_address_space();

// Bytes that malloc() holds and has not handed out, or 0 where it does not tell.
double free_heap();

// Asks for transparent huge pages, where the system has them.
void prefer_huge_pages(char* data, Size bytes);

// Replaces a file by rename, so that no reader sees a part of it. A failure changes nothing.
void write_atomically(const std::string& path, std::string_view bytes);

enum class Claim { Granted, Taken, Unsupported };

// Claims a name among the processes of this machine, until this one ends, however that happens.
Claim claim_name(const std::string& name);

}  // namespace clstats
