// The functions that other packages reach through inst/include.
#pragma once

namespace clstats {

void register_api();

}  // namespace clstats
