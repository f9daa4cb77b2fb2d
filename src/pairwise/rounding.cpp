#include "pairwise/rounding.h"

#include <algorithm>
#include <cmath>

namespace clstats {
namespace {

constexpr Size kPieces = 3;  // As in rounding.cl.
constexpr int kLengthBits = 7;

}  // namespace

RoundedRows::RoundedRows(const Matrix& rows, bool half, double scale, bool are_queries,
                         const Buffer& failed) {
  Context& context = rows.context();
  const Size padded = round_up(rows.rows(), kCell);
  Size width = rows.cols() + kPieces;
  if (half) {
    width = halves.emplace(context, padded, 2 * width).steps * Panels::kLineBytes / 2;
  } else {
    floats = Matrix::allocate(rows.kind().of(DType::Float), padded, width);
  }
  if (are_queries) norms = context.pool().acquire(padded * size_of(DType::Float));
  rounding_kernel(context, half, "round_rows")
      .bind(rows.buffer(), rows.leading_dim(), rows.rows(), rows.cols(), Real{DType::Double, scale},
            are_queries, half ? halves->buffer : floats->buffer(), width, norms, failed)
      .launch_over(padded);
}

Size RoundedRows::bytes(Size columns) { return 4 * (columns + kPieces) + Panels::kLineBytes + 16; }

double largest_norm(const PackedRows& packed) {
  if (!packed.norms) return 1;
  std::vector<double> norms(packed.rows.rows());
  packed.rows.context().read(packed.norms, norms.data(),
                             packed.rows.rows() * size_of(DType::Double));
  double most = 0;
  for (const double norm : norms) most = norm > most || std::isnan(norm) ? norm : most;
  return most;
}

std::optional<double> rounding_scale(double x_norm, double y_norm) {
  if (!(x_norm + y_norm > 0x1p-800 && x_norm + y_norm < 0x1p800)) return std::nullopt;
  return std::ldexp(1, kLengthBits - 1 - std::ilogb(std::sqrt(std::max(x_norm, y_norm))));
}

// Tensor cores may truncate, so each step of their sums is allowed a whole unit in the last place.
Slack rounding_slack(bool half, Size columns, double scale) {
  const auto depth = static_cast<double>(columns);
  const double sums = half ? (depth * 17 / 16 + 8) * 0x1p-23 : (depth + 8) * 0x1p-24;
  const double underflow = half ? 0x1p-25 : 0x1p-90;
  Slack slack;
  slack.rounding = 1.3 * sums;
  slack.relative = 1.01 * (half ? 0x1p-11 : 0x1p-24) + 0x1p-21;
  slack.absolute = 1.01 * (2 * std::sqrt(depth) * underflow + std::sqrt(2 * underflow)) / scale;
  return slack;
}

Kernel& rounding_kernel(Context& context, bool half, const char* name) {
  return context.kernel(ProgramSpec()
                            .define("REAL", DType::Double)
                            .define("HALF", Size{half})
                            .add("pairwise/arguments")
                            .add("pairwise/candidates")
                            .add("tile/narrow/panels")
                            .add("pairwise/rounding"),
                        name);
}

}  // namespace clstats
