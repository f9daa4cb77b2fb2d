// The parameters of a distribution, as inst/kernels/random/parameters.cl takes them.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

class Parameters {
 public:
  // Each of `values` is recycled over `out`, and an empty one is NA. `real` is the arithmetic's
  // type.
  Parameters(const std::vector<Matrix>& values, const Matrix& out, DType real);

  // The start of a program that draws with these.
  ProgramSpec program() const;

  // Binds them all after the arguments that are bound already.
  void bind(Kernel& kernel) const;

 private:
  struct Parameter {
    std::optional<Matrix> vector;
    Element value;
  };

  DType real_, stored_;
  std::vector<Parameter> parameters_;
};

}  // namespace clstats
