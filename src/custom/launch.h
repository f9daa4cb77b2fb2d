// Runs a user's kernels on padded, row-major copies of matrices.
#pragma once

#include "custom/program.h"
#include "matrix/matrix.h"

namespace clstats {

// A vector is one row.
struct CustomObject {
  Matrix matrix;
  Size padded_rows, padded_cols;
  bool written;
};

// The position of an object, or a number.
using CustomArgument = std::variant<std::size_t, CustomValue>;

struct CustomLaunch {
  std::string kernel;
  std::vector<Size> grid;
  std::vector<CustomArgument> arguments;
};

// The objects change only after every kernel has ended.
void run_custom(Context& context, const CustomProgram& program,
                const std::vector<CustomObject>& objects,
                const std::vector<CustomLaunch>& launches);

}  // namespace clstats
