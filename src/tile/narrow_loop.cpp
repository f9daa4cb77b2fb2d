#include "tile/narrow_loop.h"

#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <tuple>

#include "runtime/error.h"
#include "tile/moduli.h"

namespace clstats {
namespace {

constexpr Size kShortSteps = 4;      // Their products of int8 add up to at most 2^23.
constexpr Size kStepsOfGroup = 512;  // What a group of the wgmma form runs, in all its units.

// Whole numbers from -128 to 127, without a pattern that a wrong layout would keep.
int test_value(Size row, Size column) {
  const auto mixed = static_cast<std::uint32_t>(row * 1021 + column) * 2654435761U;
  return static_cast<int>((mixed ^ mixed >> 15) * 2246822519U >> 24) - 128;
}

cl_ushort half_bits(int whole) {
  if (whole == 0) return 0;
  int exponent = 0;
  const double fraction = std::frexp(std::abs(whole), &exponent);
  return static_cast<cl_ushort>((whole < 0 ? 0x8000 : 0) + ((exponent + 13) << 10) +
                                static_cast<int>(fraction * 2048));
}

// Three cells in two pairs. Sums stay below 2^24, so fp16's are exact.
bool gives_known_answer(Context& context, const Rates& rates, Narrow type, Size row_bytes) {
  constexpr Size rows = 3 * kCell, line = Panels::kLineBytes;
  const Panels operand(context, rows, row_bytes);
  const Size steps = operand.steps;
  const Size width = type == Narrow::Half ? 2 : 1, depth = row_bytes / width;
  std::vector<int> values(rows * depth);
  std::vector<cl_uchar> packed(rows * steps * line);
  for (Size at = 0; at < rows * row_bytes; ++at) {
    const Size row = at / row_bytes, byte = at % row_bytes;
    const int value = values[at / width] = test_value(row, byte / width);
    const int bits = width == 1 ? value : half_bits(value) >> 8 * (byte % 2);
    packed[((row / kCell * steps + byte / line) * kCell + row % kCell) * line +
           (byte % line ^ row % 8 * 16)] = static_cast<cl_uchar>(bits);
  }
  context.write(operand.buffer, packed.data(), operand.plane_bytes);

  const CellPairs pairs(context, {{kCell, 0}, {kCell, kCell}, {kCell, 2 * kCell}});
  std::vector<cl_int> sums(pairs.count * NarrowLoop::kPairBytes);
  const Buffer words = context.upload(sums);
  const NarrowLoop loop = NarrowLoop::storing_sums(context, rates, type, 0);
  loop.kernel().bind(words, pairs.count);
  loop.run(operand, operand, pairs, {0, pairs.count});
  context.read(words, sums.data(), 4 * pairs.count * NarrowLoop::kPairBytes);

  for (Size j = 0; j < rows; ++j) {
    const Size plane = j % 2 + j / 8 % 2 * 2;
    for (Size i = 0; i < kCell; ++i) {
      const int* a = &values[(kCell + i) * depth];
      const int exact = std::inner_product(a, a + depth, &values[j * depth], 0);
      const auto real = static_cast<float>(exact);
      const void* wanted = width == 1 ? static_cast<const void*>(&exact) : &real;
      const Size at =
          plane * static_cast<Size>(sums.size()) / 4 + (j / 16 * kCell + i) * 4 + j % 8 / 2;
      if (std::memcmp(&sums[at], wanted, sizeof exact) != 0) return false;
    }
  }
  return true;
}

bool is_trusted(Context& context, const Rates& rates, Narrow type) {
  static std::map<std::tuple<int, NarrowForm, Size, Narrow>, bool> verdicts;
  const std::tuple key{context.number(), rates.form, rates.stages, type};
  if (const auto found = verdicts.find(key); found != verdicts.end()) return found->second;
  bool passed = false;
  try {
    // With each length of the last step, and with more steps than stages.
    constexpr std::array<Size, 4> row_bytes{32, 128, 352, 576};
    passed = std::all_of(row_bytes.begin(), row_bytes.end(), [&](Size bytes) {
      return gives_known_answer(context, rates, type, bytes);
    });
  } catch (const Error& error) {
    if (rates.forced || (error.kind() != ErrorKind::Build && error.kind() != ErrorKind::Device)) {
      throw;
    }
  }
  return verdicts[key] = passed;
}

}  // namespace

Panels::Panels(Context& context, Size rows, Size row_bytes, Size planes)
    : rows(rows),
      steps(ceil_div(row_bytes, kLineBytes)),
      planes(planes),
      plane_bytes(round_up(rows, kCell) * steps * kLineBytes),
      last_parts(ceil_div(row_bytes - (steps - 1) * kLineBytes, kPartBytes)),
      buffer(context.pool().acquire(planes * plane_bytes)) {}

CellPairs::CellPairs(Context& context, const std::vector<Cell>& cells)
    : cells(static_cast<Size>(cells.size())) {
  std::vector<std::array<cl_int, 4>> pairs;
  pairs.reserve(cells.size());
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const bool paired = at + 1 < cells.size() && cells[at + 1].i == cells[at].i;
    pairs.push_back(
        {cells[at].i, cells[at].j, paired ? cells[at + 1].j : -1, static_cast<cl_int>(at)});
    if (paired) ++at;
  }
  count = static_cast<Size>(pairs.size());
  buffer = context.upload(pairs);
}

CellPairs::CellPairs(Context& context, Size a_rows, Size b_rows, bool lower) : cells(0), count(0) {
  const Size down = ceil_div(a_rows, kCell), across = ceil_div(b_rows, kCell);
  for (Size row = 0; row < down; ++row) {
    const Size in_row = lower ? std::min(row + 1, across) : across;
    cells += in_row;
    count += ceil_div(in_row, 2);
  }
  buffer = context.pool().acquire(count * 4 * Size{sizeof(cl_int)});
  context
      .kernel(ProgramSpec().add("tile/narrow/panels").add("tile/narrow/list_pairs"), "list_pairs")
      .bind(buffer, down, across, Size{lower})
      .launch_over(down * ceil_div(across, 2));
}

NarrowLoop::NarrowLoop(Context& context, const Rates& rates, Narrow type, const TileJob& job)
    : context_(context), form_(rates.form), stages_(rates.stages) {
  ProgramSpec spec = job.options;
  spec.define("HALF", Size{type == Narrow::Half}).define("STAGES", rates.stages);
  spec.add("tile/arguments").add("tile/narrow/panels").add("tile/narrow/loop");
  for (const std::string& file : job.files) spec.add(file);
  spec.add(std::string("tile/narrow/forms/") + form_name(form_));
  if (form_ == NarrowForm::Wgmma) spec.for_sm_90a();
  kernel_ = &context.kernel(spec, "tiles");
}

NarrowLoop NarrowLoop::storing_sums(Context& context, const Rates& rates, Narrow type,
                                    Size reduced_steps) {
  TileJob job{{}, {"tile/narrow/sums"}};
  add_moduli(job.options.define("GRID", Size{0})
                 .define("REDUCES", Size{reduced_steps > 0})
                 .define("SHORT_SUMS", Size{reduced_steps <= kShortSteps}),
             kMostModuli);
  return {context, rates, type, job};
}

void NarrowLoop::launch(const Panels& a, const Panels& b, const Buffer& list,
                        NarrowArguments arguments, const TileLoop::Progress& after_batch) const {
  constexpr Size cost_of_epilogue = 2;  // In steps.
  const Size cost = a.steps + cost_of_epilogue;
  arguments.steps = a.steps;
  arguments.last_parts = a.last_parts;
  arguments.a_plane = a.plane_bytes;
  arguments.b_plane = b.plane_bytes;
  arguments.units = arguments.pairs * a.planes;
  arguments.repeat = arguments.stride = 1;
  Size groups = 2 * arguments.units, group_size = kCell;
  if (form_ == NarrowForm::Portable) {
    group_size = 16;
    groups *= kCell / group_size;
  } else if (form_ == NarrowForm::Wgmma) {
    // Even two units share a group, so that the known-answer test covers the passage between them.
    arguments.stride = std::min(context_.device().compute_units, ceil_div(arguments.units, 2));
    const Size waves = ceil_div(arguments.units, arguments.stride);
    arguments.repeat = ceil_div(waves, ceil_div(waves * cost, kStepsOfGroup));
    groups = ceil_div(waves, arguments.repeat) * arguments.stride;
    // Neighbours in a list share their rows of A, which a group keeps if they fit its ring.
    if (a.steps <= stages_ && arguments.lefts == 0) arguments.stride = 1;
    group_size = 288;
  }
  kernel_->bind_more(by_value(arguments), a.buffer, b.buffer, list)
      .run_paced(groups, group_size, static_cast<double>(arguments.repeat * cost), after_batch);
}

void NarrowLoop::run(const Panels& a, const Panels& b, const CellPairs& pairs, Range range) const {
  NarrowArguments arguments{};
  arguments.first = range.begin;
  arguments.pairs = range.size();
  launch(a, b, pairs.buffer, arguments, nullptr);
}

void NarrowLoop::run_grid(const Panels& a, const Panels& b, const std::vector<cl_int>& tops,
                          std::vector<cl_int> lefts, const TileLoop::Progress& after_batch) const {
  if (lefts.size() % 2 != 0) lefts.push_back(-1);
  NarrowArguments arguments{};
  arguments.lefts = static_cast<Size>(lefts.size());
  arguments.pairs = arguments.lefts / 2 * static_cast<Size>(tops.size());
  lefts.insert(lefts.end(), tops.begin(), tops.end());
  launch(a, b, context_.upload(lefts), arguments, after_batch);
}

std::optional<Rates> choose_narrow_form(Context& context, Narrow type,
                                        const std::function<bool(const Rates&)>& suits) {
  for (const Rates& rates : narrow_rates(context.device())) {
    if (!suits(rates)) break;
    if (is_trusted(context, rates, type)) return rates;
    if (rates.forced) {
      throw Error(
          ErrorKind::Device,
          text("The \"", form_name(rates.form), "\" form gives wrong answers on the device (",
               context.device().name, "). Set options(clstats.narrow) to NULL."));
    }
  }
  return std::nullopt;
}

}  // namespace clstats
