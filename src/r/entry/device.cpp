// Entry points that describe platforms and devices, and what a context has done.
#include <algorithm>

#include "matrix/deferred.h"
#include "r/boundary.h"
#include "runtime/host_memory.h"
#include "runtime/platform.h"
#include "runtime/rates.h"
#include "runtime/tuning.h"

namespace clstats {
namespace {

SEXP cpp_platforms() {
  ListBuilder all;
  for (const Platform& platform : inventory().platforms) {
    all.add(ListBuilder()
                .add("name", platform.name)
                .add("vendor", platform.vendor)
                .add("version", platform.version)
                .add("extensions", platform.extensions)
                .list());
  }
  return all.list();
}
CLSTATS_ENTRY(cpp_platforms);

SEXP cpp_devices() {
  ListBuilder all;
  for (const Device& device : inventory().devices) {
    all.add(
        ListBuilder()
            .add("platform", device.platform + 1)
            .add("kind", device.kind)
            .add("name", device.name)
            .add("vendor", device.vendor)
            .add("extensions", device.extensions)
            .add("architecture", device.architecture)
            .add("compute_units", device.compute_units)
            .add("clock_mhz", device.clock_mhz)
            .add("memory", device.memory)
            .add("max_buffer", device.max_buffer)
            .add("local_memory", device.local_memory)
            .add("max_group", device.max_group)
            .add("max_items", std::vector<double>(device.max_items.begin(), device.max_items.end()))
            .add("has_opencl_c_1_2", device.has_opencl_c_1_2)
            .add("cuts_long_loops", device.quirks.cuts_long_loops)
            .add("available", device.available)
            .add("has_double", device.has_double)
            .add("shares_host_memory", device.shares_host_memory)
            .list());
  }
  return all.list();
}
CLSTATS_ENTRY(cpp_devices);

std::string cpp_load_failure(const std::string& library) { return load_failure(library); }
CLSTATS_ENTRY(cpp_load_failure);

void cpp_settle(const Unsettled& x) {
  if (!is_lazy(x)) settle(x);
}
CLSTATS_ENTRY(cpp_settle);

void cpp_synchronize(bool settles_all) {
  if (settles_all) settle_reachable();
  finish_all();
}
CLSTATS_ENTRY(cpp_synchronize);

std::vector<std::string> cpp_forms(int context) {
  return offered_forms(Context::get(context).device());
}
CLSTATS_ENTRY(cpp_forms);

std::vector<std::string> cpp_narrow_forms(int number) {
  std::vector<std::string> names;
  for (const Rates& rates : narrow_rates(Context::get(number).device())) {
    names.emplace_back(form_name(rates.form));
  }
  return names;
}
CLSTATS_ENTRY(cpp_narrow_forms);

std::vector<std::string> cpp_programs(int context) { return Context::get(context).program_ids(); }
CLSTATS_ENTRY(cpp_programs);

SEXP cpp_usage(int number, bool reset) {
  Context& context = Context::get(number);
  if (reset) {
    context.pool().reset();
    context.usage() = {};
  }
  const Usage& usage = context.usage();
  return ListBuilder()
      .add("in_use", context.pool().in_use())
      .add("held", context.pool().held())
      .add("peak", context.pool().peak())
      .add("uploaded", usage.uploaded)
      .add("downloaded", usage.downloaded)
      .add("launches", usage.launches)
      .add("overlaps", usage.overlaps)
      .add("compiled", usage.compiled)
      .add("longest_launch", usage.longest_launch)
      .add("form", usage.form)
      .add("narrow", usage.narrow)
      .add("moduli", usage.moduli)
      .add("narrow_cells", usage.narrow_cells)
      .list();
}
CLSTATS_ENTRY(cpp_usage);

// For vectors that R code is about to make.
void cpp_require_host_memory(double bytes, const std::string& what, const std::string& advice) {
  require_host_memory(bytes, what, advice);
}
CLSTATS_ENTRY(cpp_require_host_memory);

}  // namespace
}  // namespace clstats
