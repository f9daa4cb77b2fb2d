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

OperandArguments operand_arguments(const TileOperand& operand) {
  return {operand.x.offset(), operand.x.leading_dim(), operand.rows(), Size{operand.transposed}};
}

}  // namespace

std::vector<Cell> list_cells(Range rows, Range cols, bool lower) {
  constexpr Size strip_width = 16 * kCell;
  std::vector<Cell> cells;
  cells.reserve(ceil_div(rows.size(), kCell) * ceil_div(cols.size(), kCell));
  for (Size left = cols.begin; left < cols.end; left += strip_width) {
    const Range strip = part(left, strip_width, cols.end);
    for (Size i = lower ? std::max(rows.begin, left) : rows.begin; i < rows.end; i += kCell) {
      for (Size j = strip.begin; j < strip.end && (!lower || j <= i); j += kCell) {
        cells.push_back({static_cast<cl_int>(i), static_cast<cl_int>(j)});
      }
    }
  }
  return cells;
}

Size count_cells(Size a_rows, Size b_rows, bool lower) {
  constexpr Size strip = 8;  // As in loop.cl.
  const Size down = ceil_div(a_rows, kCell), across = ceil_div(b_rows, kCell);
  if (!lower) return down * across;
  Size cells = 0;
  for (Size left = 0; left < across; left += strip)
    cells += part(left, strip, across).size() * (down - left);
  return cells;
}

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
    const ProgramSpec spec = with_form(options, job.shares_transposes);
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

ProgramSpec TileLoop::with_form(ProgramSpec spec, bool shares_transposes) const {
  const bool vector = tiling_.form == Form::Vector;
  const Size widening = vector && types().accumulated == DType::Float ? 2 : 1;
  spec.add(std::string("tile/forms/") + form_name(tiling_.form))
      .define("STORED", types().stored)
      .define("MULTIPLIED", types().multiplied)
      .define("ACCUMULATED", types().accumulated)
      .define("TILE_ROWS", tiling_.tile_rows)
      .define("TILE_COLS", tiling_.tile_cols)
      .define("MICRO_ROWS", tiling_.micro_rows * widening)
      .define("MICRO_COLS", tiling_.micro_cols)
      .define("STEP", tiling_.step)
      .define("STAGES", tiling_.stages)
      .define("WIDTH", tiling_.width)
      .define("LANES", vector ? tiling_.width * widening : 1);
  if (shares_transposes && tiling_.form != Form::Mma) {
    spec.define_word("TRANS_A", "operands.a.transposed")
        .define_word("TRANS_B", "operands.b.transposed");
  } else {
    spec.define("TRANS_A", Size{a_.transposed}).define("TRANS_B", Size{b_.transposed});
  }
  if (tiling_.form == Form::Mma) {
    spec.define("ALIGNED", Size{is_aligned(a_.x) && is_aligned(b_.x)})
        .define("COMPUTE_CAPABILITY", compute_capability(a_.x.context().device().architecture));
  }
  return spec;
}

void TileLoop::launch(const Buffer& list, Size cells, Size split_depth, bool lower,
                      const Progress& after_batch) const {
  constexpr Size cost_of_epilogue = 16;  // In columns.
  const TileArguments arguments{operand_arguments(a_), operand_arguments(b_), a_.depth(),
                                split_depth, Size{lower}};
  kernel_->bind_more(by_value(arguments), a_.x.buffer(), b_.x.buffer(), list)
      .run_paced(
          cells * (kCell / tiling_.tile_rows) * (kCell / tiling_.tile_cols), tiling_.group_size(),
          static_cast<double>(std::min(split_depth, a_.depth()) + cost_of_epilogue), after_batch);
}

void TileLoop::run(const std::vector<Cell>& cells, const Progress& after_batch) const {
  run(a_.x.context().upload(cells), static_cast<Size>(cells.size()), after_batch);
}

void TileLoop::run(const Buffer& list, Size cells, const Progress& after_batch) const {
  launch(list, cells, a_.depth(), false, after_batch);
}

void TileLoop::run_all(Size split_depth, bool lower, const Progress& after_batch) const {
  const Size splits = std::max<Size>(1, ceil_div(a_.depth(), split_depth));
  launch(nullptr, count_cells(a_.rows(), b_.rows(), lower) * splits, split_depth, lower,
         after_batch);
}

bool prefers_double(const Context& context) {
  return tilings(context.device(), Work::Product).front().form != Form::Portable;
}

}  // namespace clstats
