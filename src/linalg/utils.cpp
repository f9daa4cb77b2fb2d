#include "linalg/utils.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>

#include "linalg/strided_view.h"
#include "matrix/copy.h"
#include "runtime/error.h"

namespace clstats {
namespace {

Matrix over_values(Context& context, const std::vector<double>& values) {
  char* data = reinterpret_cast<char*>(const_cast<double*>(values.data()));
  return Matrix::borrow(context, DType::Double, {nullptr, data}, static_cast<Size>(values.size()),
                        1);
}

}  // namespace

ProgramSpec linalg_program(const Matrix& x, const char* file) {
  return ProgramSpec()
      .add("linalg/strided_view")
      .add("linalg/utils")
      .add(std::string("linalg/") + file)
      .define("REAL", x.type());
}

FittedProgram with_ptx_if_it_builds(const Context& context, const char* name, bool wanted,
                                    const std::function<FittedProgram(bool)>& build) {
  static std::set<std::pair<int, std::string>> refused;
  if (!wanted || refused.count({context.number(), name}) > 0) return build(false);
  try {
    return build(true);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Build) throw;
  }
  // The PTX is to blame only if the rest builds.
  const FittedProgram portable = build(false);
  refused.emplace(context.number(), name);
  return portable;
}

Size split_point(Size count, Size unit, Size most) {
  return std::min(most, round_up(count / 2, unit));
}

void checkpoint(Context& context, Size done, Size all) {
  context.keep_in_step();
  client().report_progress(1 -
                           std::pow(1 - static_cast<double>(done) / static_cast<double>(all), 3));
  client().check_interrupt();
}

Matrix from_values(const std::vector<double>& values, Kind kind) {
  return copy_as(over_values(*kind.context, values), kind);
}

std::vector<double> to_values(const Matrix& x) {
  std::vector<double> values(x.size());
  copy_elements(contiguous(x), over_values(x.context(), values));
  return values;
}

Selection diagonal_of(const Matrix& x, Size row, Size col) {
  Selection diagonal{{}, {{0, 1}, {}}};
  for (; row < x.rows() && col < x.cols(); ++row, ++col) {
    diagonal.rows.list.push_back(row + col * x.rows());
  }
  return diagonal;
}

std::vector<double> read_diagonal(const Matrix& x, Size row, Size col) {
  return to_values(gather(x.flattened(), diagonal_of(x, row, col), x.type()));
}

Matrix zeros(Kind kind, Size rows, Size cols) {
  Matrix out = Matrix::allocate(kind, rows, cols);
  fill(out, Element{kind.type}.bytes.data());
  return out;
}

void overwrite(const Matrix& view, const Matrix& values) {
  assign(view, everything(view), values, view.type());
}

void keep_triangle(const Matrix& x, bool lower, bool mirror) {
  bind_views(x.context().kernel(linalg_program(x, "triangle"), "keep_triangle"), StridedView(x),
             x.rows(), lower, mirror)
      .launch_over(x.size());
}

}  // namespace clstats
