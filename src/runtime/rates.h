// The table of rates, inst/kernels/rates.csv: which forms of the narrow loop a device may run, and
// what decides between them and the wide types.
#pragma once

#include <vector>

#include "runtime/devices.h"
#include "runtime/dtype.h"

namespace clstats {

enum class NarrowForm { Wgmma, Mma, Portable };

const char* form_name(NarrowForm form);

// A row of the table, in operations or bytes a second.
struct Rates {
  NarrowForm form;
  Size stages;
  double int8, doubles, floats, memory;
  bool forced;  // Whether the narrow loop is to run wherever it can, and not only where it pays.

  double of(DType real) const { return real == DType::Double ? doubles : floats; }
};

// The rows to try, best first. The "narrow" setting keeps one form or none. There are none without
// double precision, or where the "form" setting is given.
std::vector<Rates> narrow_rates(const Device& device);

}  // namespace clstats
