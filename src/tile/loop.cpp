#include "tile/loop.h"

#include <set>

#include "runtime/error.h"

namespace clstats {
namespace {

// Only the portable form asks: NVIDIA's driver grants more local memory than it reports, and
// refuses the build where it cannot.
bool fits_local_memory(const Tiling& tiling, DType multiplied, const Device& device) {
  const Size bytes =
      tiling.step * ((tiling.tile_rows + tiling.tile_cols) * size_of(multiplied) + 32);
  return tiling.form != Form::Portable || bytes <= device.local_memory;
}

bool is_aligned(const Matrix& x) {
  const Size multiple = 16 / size_of(x.type());
  return x.offset() % multiple == 0 && x.leading_dim() % multiple == 0;
}

// 90 for "nvidia-9.0", and 0 for another maker's device.
Size compute_capability(const Device& device) {
  int major = 0, minor = 0;
  char point = 0;
  const std::string_view maker = "nvidia-";
  if (device.architecture.compare(0, maker.size(), maker) != 0) return 0;
  std::istringstream(device.architecture.substr(maker.size())) >> major >> point >> minor;
  return 10 * Size{major} + minor;
}

OperandArguments operand_arguments(const TileOperand& operand) {
  return {operand.x.offset(), operand.x.leading_dim(), operand.rows()};
}

}  // namespace

TileLoop::TileLoop(Work work, TileOperand a, TileOperand b, const TileJob& job)
    : a_(std::move(a)), b_(std::move(b)) {
  Context& context = a_.x.context();
  const Device& device = context.device();
  ProgramSpec options = job.options;
  options.add("tile/arguments").add("tile/lanes").add("tile/loop");
  for (const std::string& file : job.files) options.add(file);

  // Programs that did not build where a later row did. If no row builds, all are tried again.
  static std::set<std::pair<int, std::string>> passed_over;
  std::set<std::pair<int, std::string>> failed;
  std::exception_ptr failure;
  for (const Tiling& tiling : tilings(device, work)) {
    tiling_ = tiling;
    if (!fits_local_memory(tiling, types().multiplied, device)) continue;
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

// Tensor cores multiply floats in double, which is faster than float without them.
TileTypes TileLoop::types() const {
  const DType stored = a_.x.type();
  const DType real = tiling_.form == Form::Mma ? DType::Double : stored;
  return {stored, real, real};
}

ProgramSpec TileLoop::with_form(ProgramSpec spec) const {
  const bool vector = tiling_.form == Form::Vector;
  const Size widening = vector && types().accumulated == DType::Float ? 2 : 1;
  spec.add(std::string("tile/forms/") + form_name(tiling_.form))
      .define("STORED", types().stored)
      .define("MULTIPLIED", types().multiplied)
      .define("ACCUMULATED", types().accumulated)
      .define("TRANS_A", Size{a_.transposed})
      .define("TRANS_B", Size{b_.transposed})
      .define("TILE_ROWS", tiling_.tile_rows)
      .define("TILE_COLS", tiling_.tile_cols)
      .define("MICRO_ROWS", tiling_.micro_rows * widening)
      .define("MICRO_COLS", tiling_.micro_cols)
      .define("STEP", tiling_.step)
      .define("STAGES", tiling_.stages)
      .define("WIDTH", tiling_.width)
      .define("LANES", vector ? tiling_.width * widening : 1);
  if (tiling_.form == Form::Mma) {
    spec.define("ALIGNED", Size{is_aligned(a_.x) && is_aligned(b_.x)})
        .define("COMPUTE_CAPABILITY", compute_capability(a_.x.context().device()));
  }
  return spec;
}

void TileLoop::launch(const Buffer& list, Size cells, Size split_depth,
                      const Progress& after_batch) const {
  constexpr Size cost_of_epilogue = 16;  // In columns.
  const TileArguments arguments{operand_arguments(a_), operand_arguments(b_), a_.depth(),
                                split_depth};
  kernel_->bind_more(by_value(arguments), a_.x.buffer(), b_.x.buffer(), list)
      .run_paced(
          cells * (kCell / tiling_.tile_rows) * (kCell / tiling_.tile_cols), tiling_.group_size(),
          static_cast<double>(std::min(split_depth, a_.depth()) + cost_of_epilogue), after_batch);
}

void TileLoop::run(const std::vector<Cell>& cells, const Progress& after_batch) const {
  launch(a_.x.context().upload(cells), static_cast<Size>(cells.size()), a_.depth(), after_batch);
}

void TileLoop::run_all(Size split_depth, const Progress& after_batch) const {
  const Size splits = std::max<Size>(1, ceil_div(a_.depth(), split_depth));
  launch(nullptr, ceil_div(a_.rows(), kCell) * ceil_div(b_.rows(), kCell) * splits, split_depth,
         after_batch);
}

bool prefers_double(const Context& context) {
  return tilings(context.device(), Work::Product).front().form != Form::Portable;
}

}  // namespace clstats
