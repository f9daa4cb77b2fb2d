#include "random/draws.h"

#include <algorithm>
#include <cmath>

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "random/parameters.h"
#include "random/streams.h"

namespace clstats {
namespace {

// The draws of one work-item: enough to repay its jump, but few enough to occupy the device.
Size draws_per_item(const Device& device, Size cells) {
  return std::clamp<Size>(cells / (device.compute_units * 4096), 32, 256);
}

// Unless there are vectors to report on, nothing after the launch waits for the device, so the
// caller's remaining work overlaps it.
Matrix launch_draws(const Matrix& out, const Distribution& distribution, const Matrix& states,
                    Size grid_rows) {
  Context& context = out.context();
  const Size grid_cols = states.rows() / grid_rows;
  const Size row_cycles = ceil_div(out.rows(), grid_rows);
  const Size col_cycles = ceil_div(out.cols(), grid_cols);

  const Size draws = draws_per_item(context.device(), out.size());
  const Size tile_cols = ceil_div(col_cycles, ceil_div(col_cycles, draws));
  const Size tile_rows = std::clamp<Size>(draws / col_cycles, 1, row_cycles);
  const Size tiles_down = ceil_div(row_cycles, tile_rows);
  const Size streams_per_item = distribution.type == DistributionType::Normal ? 2 : 1;
  const Size items = std::min(grid_rows, out.rows()) * tiles_down *
                     ceil_div(std::min(grid_cols, out.cols()), streams_per_item) *
                     ceil_div(col_cycles, tile_cols);

  const DType real = promote(out.type(), DType::Float);
  const bool varying = !distribution.vectors.empty();
  const Parameters vectors(distribution.vectors, out, real);
  Kernel& kernel = context.kernel(vectors.program()
                                      .add("random/draws")
                                      .define("OUT", out.type())
                                      .define("DISTRIBUTION", static_cast<Size>(distribution.type))
                                      .define("VARYING", static_cast<Size>(varying)),
                                  "draw");
  const Buffer jumps = upload_jumps(context, row_cycles * col_cycles);
  const Buffer invalid = varying ? context.zeros(sizeof(cl_uint)) : nullptr;
  kernel.bind(out.buffer(), out.offset(), out.leading_dim(), out.rows(), out.cols(),
              states.buffer(), states.offset(), grid_rows, grid_cols, jumps, col_cycles, tile_rows,
              tile_cols, tiles_down);
  if (varying) {
    vectors.bind(kernel.bind_more(invalid));
  } else {
    kernel.bind_more(Real{real, distribution.shift}, Real{real, distribution.scale},
                     Real{real, distribution.lower}, Real{real, distribution.upper});
  }
  const Size group = kernel.fit_group(128);
  kernel.run_paced(ceil_div(items, group), group, static_cast<double>(tile_rows * tile_cols + 32),
                   [](double share) { client().report_progress(share); });
  Matrix after = advanced_states(states, jumps, row_cycles * col_cycles);
  cl_uint any_invalid = 0;
  if (varying) context.read(invalid, &any_invalid, sizeof any_invalid);
  if (any_invalid != 0) client().warn("NAs produced");
  return after;
}

template <typename T>
Distribution bounded_uniform(double min, double max) {
  const auto low = static_cast<T>(min);
  const auto high = static_cast<T>(max);
  const T lower = std::nextafter(low, high);
  const T upper = std::nextafter(high, low);
  const bool open = lower <= upper;
  return {DistributionType::Bounded, min, max - min, open ? lower : low, open ? upper : high};
}

}  // namespace

Distribution Distribution::uniform(double min, double max, DType type) {
  if (min == 0 && max == 1) return {};
  return type == DType::Float ? bounded_uniform<float>(min, max)
                              : bounded_uniform<double>(min, max);
}

Matrix fill_random(const Matrix& out, const Distribution& distribution, const Matrix& states,
                   Size grid_rows) {
  out.context().require_same(states.context());
  if (out.size() == 0) return states;
  Matrix current = contiguous(strided_as(states, states.kind().at(Place::Device)));
  open_for_writing(out, out.type());
  write_block(out, {0, out.rows()}, {0, out.cols()}, false, [&](const Matrix& to) {
    current = launch_draws(to, distribution, current, grid_rows);
  });
  return current;
}

}  // namespace clstats
