// R's subscripts, resolved and applied on the device, so that neither they nor the result travel.
#pragma once

#include <optional>
#include <vector>

#include "matrix/select.h"

namespace clstats {

// From numbers or a mask on the device, among `extent` positions. One past the end is invalid if
// `bounded`, and otherwise NA. Nothing comes of a subscript that R would refuse.
std::optional<DeviceIndex> resolve_subscript(const Matrix& subscript, Size extent, bool bounded);

// The same for two columns of numbers, each row of which names an element of a matrix.
std::optional<DeviceIndex> resolve_pairs(const Matrix& pairs, Size rows, Size cols);

// The positions, from 0, where a logical matrix of either family is TRUE. With `keeps_na`, -1 for
// each NA too.
std::vector<Size> which(const Matrix& x, bool keeps_na);

}  // namespace clstats
