// Element-wise functions (inst/kernels/elementwise/functions), by the names in map.cpp.
#pragma once

#include <string>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// A new matrix of this shape, to which up to three operands are recycled. They are converted to
// `type`, or to the wider one that the function needs. The result lies on the device if any
// operand does.
Matrix map(const std::string& name, const std::vector<Matrix>& operands, DType type, Size rows,
           Size cols);

// The same, written over `out` through the write gate. It may be an operand.
void map_into(const std::string& name, const std::vector<Matrix>& operands, DType type,
              const Matrix& out);

}  // namespace clstats
