// A triangle is reduced in bands of columns. What lies from a band on is a triangle too.
#include <algorithm>

#include "elementwise/map.h"
#include "elementwise/reducer.h"
#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr Size kBandElements = 512 * kMiB;  // Bounds the states, and the time of a launch.

}  // namespace

void reduce_triangle(const Matrix& x, const Reduction& reduction, const Matrix* weights,
                     const Matrix& out) {
  Context& context = x.context();
  const Size order = x.rows();
  const Buffer carry = context.pool().acquire(order * kStateBytes);
  // The states take at most two bytes for each element, once a band is a few tiles wide.
  const Size bytes = 2 + (x.on_device() ? 0 : 2 * size_of(x.type()));
  const Size widest = std::min(order, std::max<Size>(1, kBandElements / order));
  Size width = block_shape(context, order, widest, bytes).cols;
  if (width > 64 && width < order) width -= width % 64;

  const Expression whole = reduced_expression(x, reduction, order * width);
  const Matrix diagonal = whole.length() > 0
                              ? evaluate_diagonal(whole)
                              : copy_as(diagonal_value(x), {&context, Place::Device, whole.type()});
  Reducer reducer(whole.packed(), reduction, Traversal::Triangle);
  const auto start_of = [&x](Size col) { return x.storage().position(col + 1, col); };
  for_each_block(1, order, {1, width}, [&](Range one, Range band) {
    const Range stored{start_of(band.begin), start_of(band.end)};
    std::optional<Matrix> factors;
    if (weights != nullptr) factors = stage(*weights, {band.begin, order}, one, reduction.reduced);
    const auto [rows, cols] = reducer.triangle_partials(
        reducer.source().stage(stored, one), order - band.begin, band.size(), diagonal, factors);
    reducer.combine(rows, {carry, band.begin > 0, nullptr, band.begin});
    write_block(out, band, one, false, [&, &cols = cols](const Matrix& to) {
      reducer.combine(cols, {carry, true, &to, band.begin});
    });
    if (band.end < order) context.keep_in_step();
  });
  whole.finish();
}

}  // namespace clstats
