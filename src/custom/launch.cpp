#include "custom/launch.h"

#include "elementwise/transpose.h"
#include "matrix/copy.h"
#include "matrix/select.h"

namespace clstats {
namespace {

// Row-major storage is the column-major storage of the transpose.
Matrix without_padding(const Matrix& padded, const Matrix& x) {
  return padded.block({0, x.cols()}, {0, x.rows()});
}

Matrix padded_copy(const CustomObject& object) {
  const Matrix& x = object.matrix;
  const Kind kind = x.kind().at(Place::Device);
  Matrix padded = Matrix::allocate(kind, object.padded_cols, object.padded_rows, Layout::Dense,
                                   "A custom kernel needs a padded copy of each whole argument.");
  fill(padded, Element{kind.type}.bytes.data());
  if (x.size() > 0) {
    const Matrix inner = without_padding(padded, x);
    assign(inner, everything(inner), transpose(strided_as(x, kind)), kind.type);
  }
  return padded;
}

}  // namespace

void run_custom(Context& context, const CustomProgram& program,
                const std::vector<CustomObject>& objects,
                const std::vector<CustomLaunch>& launches) {
  for (const CustomObject& object : objects) context.require_same(object.matrix.context());
  std::vector<Matrix> copies;
  copies.reserve(objects.size());
  for (const CustomObject& object : objects) copies.push_back(padded_copy(object));

  for (const CustomLaunch& launch : launches) {
    std::vector<CustomValue> values;
    for (const CustomArgument& argument : launch.arguments) {
      const auto* position = std::get_if<std::size_t>(&argument);
      values.push_back(position != nullptr ? copies.at(*position).buffer().get()
                                           : std::get<CustomValue>(argument));
    }
    program.at(launch.kernel).launch(values, launch.grid);
    context.finish();
    client().check_interrupt();
  }

  // Whatever may run out of memory, or be interrupted, comes before the first change.
  std::vector<std::pair<Matrix, Matrix>> changes;
  for (std::size_t k = 0; k < objects.size(); ++k) {
    const Matrix& x = objects[k].matrix;
    if (!objects[k].written || x.size() == 0) continue;
    changes.emplace_back(x, strided_as(transpose(without_padding(copies[k], x)), x.kind()));
    open_for_writing(x, x.type());
  }
  for (const auto& [x, values] : changes) assign(x, everything(x), values, x.type());
}

}  // namespace clstats
