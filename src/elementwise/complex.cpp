#include "elementwise/complex.h"

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/select.h"

namespace clstats {
namespace {

// One column, of a single element or of `count`.
Matrix column_of_part(const Matrix& x, Size count) {
  if (x.size() == 1 || x.size() == count) return contiguous(x).flattened();
  return recycle(x, x.kind(), count, 1);
}

// `im` is null for a real result.
void launch_complex(const std::string& name, const ComplexOperands& parts, Range rows,
                    const Matrix& re, const Matrix* im) {
  std::vector<Matrix> staged;
  staged.reserve(parts.size());
  for (const Matrix& x : parts) {
    staged.push_back(stage(x, x.size() == 1 ? Range{0, 1} : rows, {0, 1}, re.type()));
  }
  Kernel& kernel = re.context().kernel(
      ProgramSpec().add("elementwise/complex").define("REAL", re.type()), "complex_map");
  kernel.bind(static_cast<cl_uint>(name.front()), re.buffer(), re.offset(),
              im != nullptr ? im->buffer() : Buffer(), im != nullptr ? im->offset() : Size{0});
  for (const Matrix& x : staged) kernel.bind_more(x.buffer(), x.offset(), Size{x.size() > 1});
  kernel.launch_over(rows.size());
}

}  // namespace

std::vector<Matrix> complex_map(const std::string& name, ComplexOperands parts, DType type,
                                Size rows, Size cols) {
  const bool gives_real = name == "Mod" || name == "Arg";
  Context& context = parts.front().context();
  Kind kind{&context, Place::Host, context.real_for(type)};
  for (const Matrix& x : parts) {
    context.require_same(x.context());
    if (x.on_device()) kind.place = Place::Device;
  }
  std::vector<Matrix> out{Matrix::allocate(kind, rows, cols)};
  if (!gives_real) out.push_back(Matrix::allocate(kind, rows, cols));
  const Size count = rows * cols;
  if (count == 0) return out;

  Size copies = kind.place == Place::Host ? static_cast<Size>(out.size()) : 0;
  for (Matrix& x : parts) {
    x = column_of_part(x, count);
    if (x.size() > 1 && (!x.on_device() || x.type() != kind.type)) ++copies;
  }
  const BlockShape shape = block_shape(context, count, 1, copies * size_of(kind.type));
  for_each_block(count, 1, shape, [&](Range run, Range column) {
    write_block(out.front().flattened(), run, column, false, [&](const Matrix& re) {
      if (gives_real) return launch_complex(name, parts, run, re, nullptr);
      write_block(out.back().flattened(), run, column, false,
                  [&](const Matrix& im) { launch_complex(name, parts, run, re, &im); });
    });
  });
  return out;
}

}  // namespace clstats
