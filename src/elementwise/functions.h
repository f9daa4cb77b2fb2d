// The table of element-wise functions, whose formulas are in inst/kernels/elementwise/functions.
#pragma once

#include <string>
#include <vector>

#include "matrix/storage.h"

namespace clstats {

enum class ResultKind : std::uint8_t {
  Logical,     // TRUE, FALSE or NA.
  Operand,     // One of its operands, in their type.
  Number,      // One of its operands, with logicals as integers.
  Arithmetic,  // A new number; for integers, one that may overflow.
  Real,        // A real number.
  Math         // A real number, with a warning for a new NaN.
};

// What is known of each operand. Those that are not given are 0.
using OperandBounds = std::array<Bounds, 3>;

struct Function {
  std::string identifier;  // In the kernels.
  ResultKind result;
  std::vector<std::string> files;  // That it needs beside basic.cl, in order.

  // Its number in the interpreter, or -1 if it is too rare or too long to compile for that.
  int opcode = -1;

  // For Math: it cannot warn where the operands lie within these. By default it always may.
  OperandBounds domain{{{1, -1}, {}, {}}};

  // Bounds on its exact result, if any are known.
  Bounds (*range)(const OperandBounds&) = nullptr;

  // Whether the third operand is not recycled, but given whole: `__global const WORK* table`.
  bool takes_table = false;

  DType work_type(DType operands, const Context& context) const;
  DType result_type(DType work) const {
    return result == ResultKind::Logical ? DType::Logical : work;
  }
};

// By the name that R gives it.
const Function& find_function(const std::string& name);

// The opposite.
const std::string& name_of(const Function& function);

// Those with an opcode, in its order.
const std::vector<const Function*>& interpreted_functions();

}  // namespace clstats
