// Entry points for worker processes.
#include "r/boundary.h"
#include "runtime/device_slots.h"
#include "runtime/platform.h"

namespace clstats {
namespace {

bool cpp_is_fork() { return forked_since(Milestone::PackageLoaded); }
CLSTATS_ENTRY(cpp_is_fork);

int cpp_claim_device_slot(const std::string& devices) { return claim_device_slot(devices); }
CLSTATS_ENTRY(cpp_claim_device_slot);

}  // namespace
}  // namespace clstats
