// Entry points with which the workers on one machine share out its devices.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>

#include "r/boundary.h"
#include "runtime/checksum.h"
#include "runtime/error.h"

namespace clstats {
namespace {

const pid_t loading_process = getpid();

// Whether this process was forked from the one that loaded the package.
bool cpp_is_fork() { return getpid() != loading_process; }
CLSTATS_ENTRY(cpp_is_fork);

// Claims the first turn, from 0, that no living process of this machine has in `queue`. Gives -1 if
// the system cannot tell.
//
// A claim is a name in Linux's abstract namespace of sockets. Binding it is atomic, leaves no file,
// and lasts until the process ends, however that happens. Nothing listens on it.
int cpp_take_turn([[maybe_unused]] const std::string& queue) {
#ifdef __linux__
  constexpr int most_turns = 4096;
  const int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (claim < 0) return -1;
  for (int turn = 0; turn < most_turns; ++turn) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    text("clstats-", checksum(queue), "-", turn)
        .copy(&address.sun_path[1], sizeof address.sun_path - 1);
    if (bind(claim, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return turn;
    if (errno != EADDRINUSE) break;
  }
  close(claim);
#endif
  return -1;
}
CLSTATS_ENTRY(cpp_take_turn);

}  // namespace
}  // namespace clstats
