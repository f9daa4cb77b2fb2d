// The tuning table, inst/kernels/tuning.csv: which form of the tiled loop suits a device, and
// with what sizes.
#pragma once

#include <string>
#include <vector>

#include "runtime/devices.h"

namespace clstats {

enum class Form { Portable, Vector, Mma };

// What the loop does per pair and column.
enum class Work {
  Product,  // One multiply-add: all that tensor cores can do.
  Small,    // The same, for few tiles or few columns.
  Tiny,     // The same, for so few of both that latency takes most of the time.
  Light,    // A few cheap instructions.
  Heavy,    // A division or a power.
  Few,      // Light work on so few columns that the epilogue takes most of the time.
  Short     // Heavy work on so few rows that wide vectors would be part empty.
};

// A row of the table, whose header explains the sizes.
struct Tiling {
  Form form;
  Size tile_rows, tile_cols;
  Size micro_rows, micro_cols;
  Size step, stages, width;

  Size group_size() const;
};

const char* form_name(Form form);

// The rows to try, best first. Where the "form" setting names one, only that form and the
// portable fallback.
std::vector<Tiling> tilings(const Device& device, Work work);

// The forms that the table offers to a device.
std::vector<std::string> offered_forms(const Device& device);

}  // namespace clstats
