#include "matrix/select.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "matrix/lazy_select.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kSelectGrain = 256 * kKiB;  // Elements.
constexpr Size kNoElement = -1;            // Of an NA index.

void check_bounds(const Index& index, Size extent) {
  const bool inside =
      index.list.empty()
          ? index.size() == 0 || (index.range.begin >= 0 && index.range.end <= extent)
          : *std::max_element(index.list.begin(), index.list.end()) < extent;
  if (!inside) throw Error(ErrorKind::Internal, "An index lies outside its matrix.");
}

Size checked_count(const Matrix& x, const Selection& selection) {
  check_bounds(selection.rows, x.rows());
  check_bounds(selection.cols, x.cols());
  return selection.rows.size() * selection.cols.size();
}

// Calls visit(k, position) for the k-th chosen element, with its position in the dense storage.
template <typename Visit>
void visit_on_host(const Matrix& x, const Selection& selection, Size count, const Visit& visit) {
  const Size rows = selection.rows.size();
  parallel_for(count, kSelectGrain, [&](Range piece) {
    for (Size k = piece.begin; k < piece.end; ++k) {
      const Size i = selection.rows[k % rows];
      const Size j = selection.cols[k / rows];
      visit(k, i < 0 || j < 0 ? kNoElement : x.window().locate(i + j * x.rows()));
    }
  });
}

void read_on_host(const Matrix& x, Size position, DType type, char* into) {
  if (position == kNoElement) return put_missing(type, into);
  if (x.is_triangle()) {
    const Size row = position % x.storage().rows;
    const Size col = position / x.storage().rows;
    if (row == col)
      return static_cast<void>(convert(x.type(), x.storage().diagonal.data(), type, into, 1));
    position = x.storage().position(std::max(row, col), std::min(row, col));
  }
  convert(x.type(), x.element(position), type, into, 1);
}

// Runs a kernel of select.cl between the chosen elements of x and a contiguous matrix.
void visit_on_device(const char* name, const Matrix& x, const DeviceIndex& rows,
                     const DeviceIndex& cols, const Matrix& other) {
  if (rows.size * cols.size == 0) return;
  Context& context = x.context();
  const Window& window = x.window();
  Kernel& kernel = context.kernel(
      ProgramSpec().add("matrix/select").define("X", x.type()).define("OTHER", other.type()), name);
  kernel.bind(x.buffer(), x.rows(), window.offset, window.run, window.inner, window.outer,
              window.skip, x.is_triangle() ? x.storage().rows : Size{0},
              Element{x.type(), x.storage().diagonal}, rows.list, rows.first, rows.size, cols.list,
              cols.first, other.buffer(), other.offset(), other.size());
  kernel.launch_over(rows.size * cols.size);
}

void visit_on_device(const char* name, const Matrix& x, const Selection& selection,
                     const Matrix& other) {
  visit_on_device(name, x, upload_index(x.context(), selection.rows),
                  upload_index(x.context(), selection.cols), other);
}

}  // namespace

DeviceIndex upload_index(Context& context, const Index& index) {
  return {context.upload(index.list), index.range.begin, index.size()};
}

Matrix gather(const Matrix& x, const DeviceIndex& rows, const DeviceIndex& cols) {
  Matrix out = Matrix::allocate(x.kind(), rows.size, cols.size);
  visit_on_device("gather", x, rows, cols, out);
  return out;
}

Matrix gather(const Matrix& x, const Selection& selection, DType type) {
  const Size count = checked_count(x, selection);
  if (is_lazy(x)) return gather_lazy_view(x, selection, x.kind().of(type));
  Matrix out = Matrix::allocate(x.kind().of(type), selection.rows.size(), selection.cols.size());
  if (x.on_device()) {
    visit_on_device("gather", x, selection, out);
  } else {
    visit_on_host(x, selection, count,
                  [&](Size k, Size position) { read_on_host(x, position, type, out.element(k)); });
  }
  return out;
}

void assign(const Matrix& x, const Selection& selection, const Matrix& values, DType type) {
  const Size count = checked_count(x, selection);
  if (count > 0 && values.size() == 0) throw Error(ErrorKind::Internal, "No values to assign.");
  const Kind kind = x.kind().of(promote(x.type(), type));
  const Matrix source = values.shares_storage(x) || !values.is_contiguous()
                            ? copy_as(values, kind)
                            : strided_as(values, kind);
  write_widening(x, type, [&] {
    if (x.on_device()) return visit_on_device("scatter", x, selection, source);
    visit_on_host(x, selection, count, [&](Size k, Size position) {
      if (position == kNoElement) return;
      std::memcpy(x.element(position), source.element(source.offset() + k % source.size()),
                  size_of(kind.type));
    });
  });
}

void fill(const Matrix& x, const char* element) {
  const Size count = x.storage().count();
  const Size bytes = size_of(x.type());
  if (x.on_device()) return x.context().fill(x.buffer(), {0, count * bytes}, element, bytes);
  with_type(x.type(), [&](auto value) {
    std::memcpy(&value, element, sizeof value);
    parallel_for(count, kSelectGrain, [&](Range piece) {
      std::fill_n(reinterpret_cast<decltype(value)*>(x.element(piece.begin)), piece.size(), value);
    });
  });
}

void fill_missing(const Matrix& x) {
  Element missing{x.type()};
  put_missing(x.type(), missing.bytes.data());
  fill(x, missing.bytes.data());
}

Matrix scalar_matrix(const Element& scalar, Context& context) {
  Matrix out = Matrix::allocate({&context, Place::Host, scalar.type}, 1, 1);
  fill(out, scalar.bytes.data());
  return out;
}

Matrix recycle(const Matrix& values, Kind kind, Size rows, Size cols) {
  Matrix out = Matrix::allocate(kind, rows, cols);
  if (values.size() == 1) {
    fill(out, copy_as(values, kind.at(Place::Host)).element(0));
  } else {
    assign(out, everything(out), values, kind.type);
  }
  return out;
}

}  // namespace clstats
