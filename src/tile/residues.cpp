#include "tile/residues.h"

namespace clstats {
namespace {

constexpr Size kRowParts = 32, kMeasureBytes = 32, kRowBoundBytes = 12;  // As in measure.cl.
constexpr Size kMostSumBytes = 1024 * kMiB;

// Those of a plane of sums, for each pair of rows.
Size sum_bytes(Size moduli) { return moduli == 0 ? 4 : moduli; }

ProgramSpec reading(const BalancedOperand& x) {
  return ProgramSpec()
      .define("STORED", x.operand.x.type())
      .define("SCALE", DType::Double)
      .add("tile/arguments")
      .add("tile/narrow/panels")
      .add("tile/residues/scaling")
      .add("tile/residues/source");
}

// Binds SOURCE_PARAMETERS.
Kernel& bind_source(const BalancedOperand& x, const ProgramSpec& spec, const char* name) {
  const Matrix& stored = x.operand.x;
  SourceArguments source{stored.offset(), 1, stored.leading_dim(), x.operand.rows(),
                         x.operand.depth()};
  if (x.operand.transposed) std::swap(source.row_stride, source.col_stride);
  return stored.context()
      .kernel(spec, name)
      .bind(by_value(source), stored.buffer(), x.balance, x.sign);
}

Panels split_panels(const BalancedOperand& x, Size moduli, const Buffer& shifts, Size extra_bits,
                    const Buffer& bounds) {
  Context& context = x.operand.x.context();
  Panels panels(context, x.operand.rows(), x.operand.depth(), std::max<Size>(1, moduli));
  ProgramSpec spec = reading(x);
  add_moduli(spec, moduli)
      .define("MAGNITUDES", Size{bounds != nullptr})
      .define("DP4A", Size{compute_capability(context.device().architecture) >= 61})
      .add("tile/residues/split");
  const Size chunks = panels.plane_bytes / 16;
  bind_source(x, spec, "split")
      .bind_more(shifts, extra_bits, bounds, panels.buffer, chunks, panels.last_parts)
      .launch_over(chunks);
  return panels;
}

}  // namespace

void balance_columns(BalancedOperand& a, BalancedOperand& b) {
  Context& context = a.operand.x.context();
  const Size depth = a.operand.depth();
  const ProgramSpec spec = reading(a).add("tile/residues/balance");
  const Buffer samples = context.pool().acquire(2 * depth * Size{2 * sizeof(float)});
  b.sign = -1;
  for (const BalancedOperand* x : {&a, &b}) {
    bind_source(*x, spec, "sample_columns").bind_more(samples).launch_over(depth);
  }
  a.balance = b.balance = context.zeros((depth + 1) * Size{sizeof(cl_int)});
  context.kernel(spec, "choose_balance").bind(samples, depth, a.balance).launch_over(depth);
}

RowScales::RowScales(const BalancedOperand& x, double room)
    : context(x.operand.x.context()),
      cells(ceil_div(x.operand.rows(), kCell)),
      shifts(context.pool().acquire(cells * kCell * Size{sizeof(cl_int)})),
      exact_shifts(context.pool().acquire(cells * kCell * Size{sizeof(cl_int)})),
      bounds(context.pool().acquire(cells * kCell * kRowBoundBytes)),
      summaries(context.zeros(cells * Size{sizeof(CellSummary)})) {
  const Size rows = x.operand.rows();
  const ProgramSpec spec = reading(x).add("tile/residues/measure");
  const Buffer parts = context.pool().acquire(rows * kRowParts * kMeasureBytes);
  bind_source(x, spec, "measure_parts").bind_more(parts).launch_over(rows * kRowParts);
  context.kernel(spec, "scale_rows")
      .bind(parts, rows, x.operand.depth(), Real{DType::Double, room}, shifts, exact_shifts, bounds,
            summaries)
      .launch_over(cells * kCell);
}

std::vector<CellSummary> RowScales::read_summaries() const {
  std::vector<CellSummary> found(cells);
  context.read(summaries, found.data(), cells * Size{sizeof(CellSummary)});
  return found;
}

SplitRows split_rows(const BalancedOperand& x, Size moduli, Buffer shifts, Size extra_bits) {
  Panels panels = split_panels(x, moduli, shifts, extra_bits, nullptr);
  return {std::move(panels), moduli, std::move(shifts), extra_bits};
}

SplitRows split_magnitudes(const BalancedOperand& x, const RowScales& scales) {
  return {split_panels(x, 0, scales.shifts, 0, scales.bounds), 0, nullptr, 0};
}

void multiply_split(Context& context, const Rates& rates, const SplitRows& a, const SplitRows& b,
                    const CellPairs& cells, const ResidueJob& job,
                    const TileLoop::Progress& after_batch) {
  const NarrowLoop loop =
      NarrowLoop::storing_sums(context, rates, Narrow::Int8, a.moduli > 0 ? a.panels.steps : 0);
  ProgramSpec spec = job.job.options;
  add_moduli(spec, a.moduli)
      .define("SCALE", DType::Double)
      .define("ACCUMULATED", job.accumulated)
      .define("LANES", Size{1});
  spec.add("tile/arguments").add("tile/lanes").add("tile/residues/scaling");
  for (const std::string& file : job.job.files) spec.add(file);
  Kernel& rebuild = context.kernel(spec.add("tile/residues/rebuild"), "rebuild_tiles");
  TileArguments operands{};
  operands.a.rows = a.panels.rows;
  operands.b.rows = b.panels.rows;

  const Size pair_bytes = sum_bytes(a.moduli) * NarrowLoop::kPairBytes;
  const Size room = std::min({kMostSumBytes, context.device().max_buffer, context.pool().room(0)});
  const Size batches = ceil_div(cells.count, std::max<Size>(1, room / pair_bytes));
  const Size capacity = ceil_div(cells.count, batches);
  const Buffer words = context.pool().acquire(capacity * pair_bytes);
  for (Size first = 0; first < cells.count; first += capacity) {
    if (first > 0) context.keep_in_step();
    const Range batch = part(first, capacity, cells.count);
    loop.kernel().bind(words, capacity);
    loop.run(a.panels, b.panels, cells, batch);
    job.bind(rebuild);
    rebuild
        .bind_more(by_value(operands), words, capacity, cells.buffer, first, a.shifts, b.shifts,
                   a.extra_bits)
        .launch_over(batch.size() * NarrowLoop::kPairBytes / 16);
    if (after_batch) after_batch(static_cast<double>(batch.end) / static_cast<double>(cells.count));
  }
  context.usage().narrow = form_name(rates.form);
  context.usage().moduli = a.moduli;
  if (job.serves) context.usage().narrow_cells += cells.cells;
}

double seconds_per_pair(const Rates& rates, Size depth, Size moduli) {
  constexpr Size cost_of_epilogue = 256;  // In columns.
  const Size columns = round_up(depth, Panels::kLineBytes) + cost_of_epilogue;
  return static_cast<double>(2 * columns * std::max<Size>(1, moduli)) / rates.int8 +
         static_cast<double>(2 * sum_bytes(moduli)) / rates.memory;
}

}  // namespace clstats
