// What R runs when it loads the shared library: registration. It makes no OpenCL call.
#include <R_ext/Visibility.h>

#include "r/api.h"
#include "r/boundary.h"
#include "r/client.h"
#include "r/saving.h"
#include "runtime/platform.h"

extern "C" attribute_visible void R_init_clstats(DllInfo* library) {
  clstats::mark_milestone(clstats::Milestone::PackageLoaded);
  clstats::set_call_end_hook([](bool succeeded) { clstats::r_client().end_call(succeeded); });
  clstats::register_entries(library);
  clstats::register_saver(library);
  clstats::register_api();
}
