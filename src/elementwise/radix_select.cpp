#include "elementwise/radix_select.h"

#include <algorithm>
#include <cstring>

#include "elementwise/lines.h"
#include "elementwise/sort_keys.h"
#include "matrix/pipeline.h"

namespace clstats {
namespace {

// The leading digits of a wanted key, and its rank among the keys that share them.
struct Sought {
  Key prefix;
  Size rank;
};

// Each needs a histogram in local memory.
Size ranks_at_once(const Context& context) {
  return halved_to_fit(16, context.device().local_memory / (2 * kKiB));
}

// Missing values come last.
KeyMap selection_keys(DType type) { return {middle_key(type) - 1, 0, ~Key{0}, false}; }

double value_of_key(Key key, DType type) {
  const Key zero = selection_keys(type).zero;
  const Key magnitude = key < zero ? zero - key : key - zero;
  auto value = static_cast<double>(magnitude);
  if (type == DType::Double) std::memcpy(&value, &magnitude, sizeof value);
  if (type == DType::Float) {
    const auto bits = static_cast<std::uint32_t>(magnitude);
    float single = 0;
    std::memcpy(&single, &bits, sizeof single);
    value = single;
  }
  return key < zero ? -value : value;
}

// A histogram of the digit at `shift` for each of the `prefixes`.
std::vector<Size> count_after(const Matrix& x, const std::vector<Key>& prefixes, Size shift) {
  Context& context = x.context();
  const FittedProgram program = context.fit_groups(
      shares_tiles(context) ? 256 : 1, keyed_program(x.type(), "elementwise/sort/select")
                                           .define("PREFIXES", ranks_at_once(context)));
  // Some drivers cut a work-item's long loops short.
  const Size chunk_length = std::min<Size>(4 * program.group, 64) * kKiB;
  const Buffer wanted = context.upload(prefixes);
  std::vector<Size> totals(prefixes.size() * kRadix);
  std::vector<cl_uint> counts(totals.size());
  const auto bytes = static_cast<Size>(counts.size() * sizeof(cl_uint));
  BlockShape shape = block_shape(context, x.rows(), 1, is_resident(x) ? 0 : 2 * size_of(x.type()));
  shape.rows = std::min(shape.rows, kMostInBlock / 8);
  for_each_block(x.rows(), 1, shape, [&](Range rows, Range one) {
    const Matrix block = stage(x, rows, one);
    const Buffer found = context.zeros(bytes);
    Kernel& kernel = program.kernel("count_after_prefixes");
    selection_keys(x.type())
        .bind_to(kernel.bind(block.buffer(), block.offset(), rows.size()))
        .bind_more(shift, chunk_length, wanted, static_cast<Size>(prefixes.size()), found)
        .launch_groups(ceil_div(rows.size(), chunk_length), program.group);
    context.read(found, counts.data(), bytes);
    std::transform(totals.begin(), totals.end(), counts.begin(), totals.begin(), std::plus<>());
  });
  return totals;
}

// Finds the next digit of each.
void narrow_down(const Matrix& x, std::vector<Sought>& sought, Size shift) {
  std::vector<Key> prefixes;
  for (const Sought& one : sought) {
    if (prefixes.empty() || prefixes.back() != one.prefix) prefixes.push_back(one.prefix);
  }
  const std::vector<Size> counts = count_after(x, prefixes, shift);
  for (Sought& one : sought) {
    const Size* histogram =
        &counts[(std::find(prefixes.begin(), prefixes.end(), one.prefix) - prefixes.begin()) *
                kRadix];
    Key digit = 0;
    for (; digit + 1 < kRadix && one.rank >= histogram[digit]; ++digit)
      one.rank -= histogram[digit];
    one.prefix |= digit << shift;
  }
}

}  // namespace

std::vector<double> radix_select(const Matrix& x, const std::vector<Size>& ranks) {
  // Each digit reads all elements, so they stay on the device if there is ample room.
  Matrix all = x.flattened();
  const Size bytes = all.size() * size_of(x.type());
  if (!is_resident(all) && bytes <= x.context().device().max_buffer &&
      x.context().pool().room(2 * bytes) >= 2 * bytes) {
    all = stage(all, {0, all.rows()}, {0, 1});
  }
  std::vector<double> values;
  const auto count = static_cast<Size>(ranks.size());
  const Size batch = ranks_at_once(x.context());
  for (Size first = 0; first < count; first += batch) {
    std::vector<Sought> sought;
    for (Size k = first; k < std::min(count, first + batch); ++k) {
      sought.push_back({0, ranks[k]});
    }
    for (Size shift = 8 * size_of(x.type()) - kDigitBits; shift >= 0; shift -= kDigitBits) {
      narrow_down(all, sought, shift);
      client().check_interrupt();
    }
    for (const Sought& one : sought) values.push_back(value_of_key(one.prefix, x.type()));
  }
  return values;
}

}  // namespace clstats
