#include "tile/loop.h"

#include <set>

#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kStripCells = 16;

// Only the portable form asks: NVIDIA's driver grants more local memory than it reports, and
// refuses the build where it cannot.
bool fits_local_memory(const Tiling& tiling, DType real, const Device& device) {
  const Size bytes = tiling.step * ((tiling.tile_rows + tiling.tile_cols) * size_of(real) + 32);
  return tiling.form != Form::Portable || bytes <= device.local_memory;
}

bool is_aligned(const Matrix& x) {
  const Size multiple = 16 / size_of(x.type());
  return x.offset() % multiple == 0 && x.leading_dim() % multiple == 0;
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

TileLoop::TileLoop(Work work, Operand a, Operand b, ProgramSpec options,
                   const std::vector<std::string>& files)
    : a_(std::move(a)), b_(std::move(b)) {
  Context& context = a_.x.context();
  const Device& device = context.device();
  options.add("tile/loop");
  for (const std::string& file : files) options.add(file);

  // Programs that did not build where a later row did. If no row builds, all are tried again.
  static std::set<std::pair<int, std::string>> passed_over;
  std::set<std::pair<int, std::string>> failed;
  std::exception_ptr failure;
  for (const Tiling& tiling : tilings(device, work)) {
    if (!fits_local_memory(tiling, a_.x.type(), device)) continue;
    tiling_ = tiling;
    const ProgramSpec spec = with_form(options);
    if (!passed_over.empty() && passed_over.count({context.number(), spec.id()}) > 0) continue;
    try {
      kernel_ = &context.kernel(spec, "tiles");
      if (kernel_->max_group() < tiling.group_size()) continue;
      passed_over.merge(failed);
      context.usage().form = form_name(tiling.form);
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Build) throw;
      failure = std::current_exception();
      failed.emplace(context.number(), spec.id());
    }
  }
  if (failure) std::rethrow_exception(failure);
  throw Error(ErrorKind::Device,
              text("The tuning table has no row that fits the device (", device.name, ")."));
}

ProgramSpec TileLoop::with_form(ProgramSpec spec) const {
  const bool vector = tiling_.form == Form::Vector;
  const Size widening = vector && real() == DType::Float ? 2 : 1;
  spec.add(std::string("tile/forms/") + form_name(tiling_.form))
      .define("REAL", real())
      .define("STORED", a_.x.type())
      .define("A_ACROSS", Size{a_.across})
      .define("B_ACROSS", Size{b_.across})
      .define("TILE_ROWS", tiling_.tile_rows)
      .define("TILE_COLS", tiling_.tile_cols)
      .define("PART_ROWS", tiling_.part_rows * widening)
      .define("PART_COLS", tiling_.part_cols)
      .define("STEP", tiling_.step)
      .define("STAGES", tiling_.stages)
      .define("WIDTH", tiling_.width)
      .define("LANES", vector ? tiling_.width * widening : 1);
  if (tiling_.form == Form::Matrix) {
    spec.define("ALIGNED", Size{is_aligned(a_.x) && is_aligned(b_.x)})
        .define("WIDE_MMA", Size{a_.x.context().device().architecture != "nvidia-8.0"});
  }
  return spec;
}

void TileLoop::launch(const Buffer& list, Size cells, Size piece_depth,
                      const Progress& after_batch) const {
  constexpr Size cost_of_storing = 16;  // In columns.
  for (const Operand* operand : {&a_, &b_}) {
    const Matrix& x = operand->x;
    kernel_->bind_more(x.buffer(), x.offset(), x.leading_dim(), operand->rows());
  }
  kernel_->bind_more(a_.depth(), piece_depth, list)
      .run_paced(
          cells * (kCell / tiling_.tile_rows) * (kCell / tiling_.tile_cols), tiling_.group_size(),
          static_cast<double>(std::min(piece_depth, a_.depth()) + cost_of_storing), after_batch);
}

void TileLoop::run(const std::vector<Cell>& cells, const Progress& after_batch) const {
  launch(a_.x.context().upload(cells), static_cast<Size>(cells.size()), a_.depth(), after_batch);
}

void TileLoop::run_all(Size piece_depth, const Progress& after_batch) const {
  const Size pieces = std::max<Size>(1, ceil_div(a_.depth(), piece_depth));
  launch(nullptr, ceil_div(a_.rows(), kCell) * ceil_div(b_.rows(), kCell) * pieces, piece_depth,
         after_batch);
}

bool prefers_double(const Context& context) {
  return tilings(context.device(), Work::Product).front().form != Form::Portable;
}

}  // namespace clstats
