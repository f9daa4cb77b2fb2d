#include "ops/tile.h"

#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kStripCells = 16;

Size local_bytes(const Tiling& tiling, DType real) {
  const Size rows = tiling.tile_rows + tiling.tile_cols;
  switch (tiling.form) {
    case Form::Portable:
      return tiling.step * rows * size_of(real);
    case Form::Matrix:
      return tiling.stages * tiling.step * (rows + 8) * size_of(real);
    case Form::Vector:
      break;
  }
  return 0;
}

}  // namespace

std::vector<Cell> list_cells(Range rows, Range cols, Size diagonal) {
  std::vector<Cell> cells;
  for (Size left = cols.begin; left < cols.end; left += kStripCells * kCell) {
    const Range strip = part(left, kStripCells * kCell, cols.end);
    for (Size i = rows.begin; i < rows.end; i += kCell) {
      for (Size j = strip.begin; j < strip.end && i + kCell - 1 - j > diagonal; j += kCell) {
        cells.push_back({static_cast<cl_int>(i), static_cast<cl_int>(j)});
      }
    }
  }
  return cells;
}

TileLoop::TileLoop(Context& context, Work work, DType real, ProgramSpec options,
                   const std::vector<std::string>& files)
    : context_(context) {
  const Device& device = context.device();
  options.add("tile").define("REAL", real);
  for (const std::string& file : files) options.add(file);

  std::exception_ptr failure;
  for (const Tiling& tiling : tilings(device, work)) {
    // NVIDIA's driver grants more local memory than it reports, and refuses the build otherwise.
    if (tiling.form == Form::Matrix ? real != DType::Double
                                    : local_bytes(tiling, real) > device.local_memory) {
      continue;
    }
    tiling_ = tiling;
    ProgramSpec spec = options;
    spec.add(text("forms/", form_name(tiling.form)))
        .define("TILE_ROWS", tiling.tile_rows)
        .define("TILE_COLS", tiling.tile_cols)
        .define("PART_ROWS", tiling.part_rows)
        .define("PART_COLS", tiling.part_cols)
        .define("STEP", tiling.step)
        .define("STAGES", tiling.stages)
        .define("WIDTH", tiling.width)
        .define("PANEL", panel_shape(tiling).panel)
        .define("LANES", tiling.form == Form::Vector ? tiling.width : 1)
        .define("WIDE_MMA", Size{device.architecture != "nvidia-8.0"});
    try {
      kernel_ = &context.kernel(spec, "tiles");
      if (kernel_->max_group() < tiling.group_size()) continue;
      context.usage().form = form_name(tiling.form);
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Build) throw;
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  throw Error(ErrorKind::Device,
              text("The tuning table has no row that fits the device (", device.name, ")."));
}

PanelShape panel_shape(const Tiling& tiling) {
  return {tiling.form == Form::Vector ? tiling.width : kCell, tiling.step};
}

void TileLoop::run(const Buffer& a, const Buffer& b, Size depth, const std::vector<Cell>& cells,
                   const std::function<void(double)>& after_batch) const {
  const Buffer list = context_.upload(cells);
  const Size tiles =
      static_cast<Size>(cells.size()) * (kCell / tiling_.tile_rows) * (kCell / tiling_.tile_cols);
  constexpr double cost_of_storing = 16;  // In columns.
  kernel_->bind_more(a, b, depth, round_up(depth, tiling_.step), list)
      .run_paced(tiles, tiling_.group_size(), static_cast<double>(depth) + cost_of_storing,
                 after_batch);
}

bool prefers_double(const Context& context) {
  return tilings(context.device(), Work::Product).front().form != Form::Portable;
}

}  // namespace clstats
