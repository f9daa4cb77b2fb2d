// Device slots: numbers that the workers on one machine claim, to share out its devices
// round-robin.
#pragma once

#include <string>

namespace clstats {

// Claims the lowest slot, from 0, that no living process of this machine holds for the set of
// devices that `devices` describes. Gives -1 if the system cannot tell.
int claim_device_slot(const std::string& devices);

}  // namespace clstats
