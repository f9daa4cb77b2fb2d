#include "linalg/look_ahead.h"

#include <algorithm>

#include "runtime/client.h"
#include "tile/loop.h"

namespace clstats {
namespace {

constexpr double kUnitFlops = 3e11;  // A second, of one compute unit with fp64 tensor cores.
constexpr double kLeastFlops = 2e9;  // Less does not repay the second queue.
constexpr double kMostOwnShare = 0.2;

// As many of the last columns as the spare units update while the block is factored. The others
// come first, and have the whole device.
Size hidden_columns(const Matrix& a, const NextBlock& next, Size spare_units, Size columns,
                    double column_flops) {
  Context& context = a.context();
  if (context.is_overlapping() || !context.device().allows_concurrent_writes) return 0;
  const auto asked = static_cast<Size>(client().number("look_ahead"));
  if (asked >= 0) return std::min(asked, columns);
  if (context.device().kind == "cpu" || !prefers_double(context)) return 0;

  const double flops =
      static_cast<double>(spare_units * next.cols.size()) * next.column_seconds * kUnitFlops;
  // A block whose own products are many leaves no units idle, and looks ahead within itself.
  const auto block = static_cast<double>((a.rows() - next.cols.begin) * next.cols.size());
  if (block * static_cast<double>(next.cols.size()) > kMostOwnShare * flops) return 0;
  const Size hidden = std::min(columns, static_cast<Size>(flops / column_flops) / kCell * kCell);
  return static_cast<double>(hidden) * column_flops < kLeastFlops ? 0 : hidden;
}

}  // namespace

void update_and_factor(const Matrix& a, const NextBlock& next, Size end, double column_flops,
                       FunctionRef<void(Range)> update, FunctionRef<void()> factor) {
  // The block's own products need units too.
  const Size units = a.context().device().compute_units;
  const Size spare_units = std::max<Size>(1, std::min(units / 2, units - units / 11 - next.units));
  const Range hidden{end - hidden_columns(a, next, spare_units, end - next.cols.end, column_flops),
                     end};
  update({next.cols.begin, hidden.begin});
  if (hidden.size() == 0) return factor();
  a.context().overlap(
      spare_units, [&] { update(hidden); }, factor);
}

}  // namespace clstats
