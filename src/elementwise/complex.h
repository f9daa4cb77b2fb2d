// Element-wise functions of complex matrices, each of which is given as its two real parts.
#pragma once

#include <array>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// The real and imaginary parts of one operand, and then those of the other.
using ComplexOperands = std::array<Matrix, 4>;

// Applies "+", "-", "*" or "/" to the operands, or "Mod" or "Arg" to the first. The parts are
// recycled to the shape. Gives the two parts of the result, or one if it is real.
std::vector<Matrix> complex_map(const std::string& name, ComplexOperands parts, DType type,
                                Size rows, Size cols);

}  // namespace clstats
