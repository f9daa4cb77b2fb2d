#include "linalg/standardise.h"

#include "linalg/utils.h"

namespace clstats {
namespace {

FittedProgram standardising_program(const Matrix& x) {
  return x.context().fit_groups(
      64, linalg_program(x, "group_total").add("linalg/standardise").define("SERIAL", Size{0}));
}

}  // namespace

std::vector<double> measure_columns(const Matrix& x, bool centres) {
  const FittedProgram program = standardising_program(x);
  const Matrix moments = Matrix::allocate(x.kind(), 2, x.cols());
  program.kernel("measure_columns")
      .bind(x.buffer(), x.rows(), centres, moments.buffer())
      .launch_groups(x.cols(), program.group);
  return to_values(moments);
}

void standardise_columns(const Matrix& x, const std::vector<double>& moments) {
  const FittedProgram program = standardising_program(x);
  const Matrix on_device = from_values(moments, x.kind());
  program.kernel("standardise_columns")
      .bind(x.buffer(), x.rows(), on_device.buffer())
      .launch_groups(x.cols(), program.group);
}

}  // namespace clstats
