#include "runtime/device_slots.h"

#include "runtime/checksum.h"
#include "runtime/error.h"
#include "runtime/platform.h"

namespace clstats {

int claim_device_slot(const std::string& devices) {
  constexpr int most_slots = 4096;
  for (int slot = 0; slot < most_slots; ++slot) {
    const Claim claim = claim_name(text("clstats-", checksum(devices), "-", slot));
    if (claim == Claim::Granted) return slot;
    if (claim == Claim::Unsupported) break;
  }
  return -1;
}

}  // namespace clstats
