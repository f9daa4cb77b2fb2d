#include "elementwise/reducer.h"

#include <algorithm>
#include <map>

#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMinPerItem = 16;
constexpr Size kMaxPerItem = 4096;  // Bounds the rounding of a float sum's compensation.
constexpr Size kStripRows = 512;    // Of a triangle, for one work-group.

struct ReductionFile {
  const char* name;
  Size variant;
  bool is_counterpart;  // See reduce.cl.
};

ReductionFile find_reduction(const Reduction& reduction) {
  static const std::map<std::string, ReductionFile> all{
      {"sum", {"sum", 1, true}},           {"mean", {"sum", 1, false}},
      {"prod", {"prod", 0, false}},        {"dot", {"dot", 0, false}},
      {"min", {"extreme", 1, true}},       {"max", {"extreme", 1, false}},
      {"which.min", {"extreme", 3, true}}, {"which.max", {"extreme", 3, false}}};
  const auto found = all.find(reduction.name);
  if (found == all.end()) throw Error(ErrorKind::Internal, "Unknown reduction.");
  // An exact sum is no mean with a count of 1.
  if (reduction.name == "sum" && reduction.reduced < DType::Float) return {"sum", 0, false};
  return found->second;
}

}  // namespace

Expression reduced_expression(const Matrix& x, const Reduction& reduction, Size block) {
  const std::shared_ptr<const Step> step = Step::of(x);
  if (step && !step->is_lazy() && x.storage().evaluations < step->most_evaluations() &&
      x.type() <= reduction.reduced) {
    Expression fused = Expression::fitted(*step, 0);
    const Size staged = fused.staged_bytes() * block;
    Context& context = x.context();
    const bool has_room = staged == 0 || (staged <= context.device().max_buffer &&
                                          staged <= context.pool().room(0) / 2);
    const auto elements = static_cast<double>(x.storage().count());
    if (has_room && fused.repays_build(reduction.name, elements)) {
      ++x.storage().evaluations;
      return fused;
    }
  }
  return {settle(x), std::min(x.type(), reduction.reduced)};
}

Reducer::Reducer(Expression source, Reduction reduction, Traversal traversal)
    : source_(std::move(source)),
      reduction_(std::move(reduction)),
      context_(source_.context()),
      teams_(context_.device().kind != "cpu"),
      is_counterpart_(find_reduction(reduction_).is_counterpart),
      program_(build(traversal)) {}

Size Reducer::tile_side(Size group) const {
  const Size fitting = context_.device().local_memory >= 48 * kKiB ? 64 : 32;
  return teams_ ? std::min(fitting, group / 2) : 64;
}

FittedProgram Reducer::build(Traversal traversal) const {
  const ReductionFile file = find_reduction(reduction_);
  const char* out = reduction_.out ? type_name(*reduction_.out) : "long";
  const std::string key = source_.signature() + file.name + static_cast<char>(file.variant) +
                          type_name(reduction_.reduced) + out + static_cast<char>(traversal);
  const bool is_triangle = traversal == Traversal::Triangle;
  return context_.remembered(key, is_triangle ? 128 : 256, [&](ProgramSpec& spec, Size group) {
    source_.add_source(spec);
    spec.add(std::string("elementwise/reductions/") + file.name)
        .add("elementwise/reduce")
        .define("X", reduction_.reduced)
        .define("VARIANT", file.variant)
        .define("WEIGHTED", Size{reduction_.name == "dot"})
        .define("TEAMS", Size{teams_ && group > 1})
        .define("WRAPS", Size{traversal == Traversal::Wrapped});
    reduction_.out ? spec.define("OUT", *reduction_.out) : spec.define_word("OUT", out);
    if (is_triangle) {
      spec.add("elementwise/reduce_triangle")
          .define("SIDE", std::max<Size>(1, tile_side(group)))
          .define("STRIP", kStripRows);
    }
  });
}

Size Reducer::team_for(Size length, Size most) const {
  Size team = 1;
  while (teams_ && 2 * team <= std::min(most, program_.group) && 4 * team < length) team *= 2;
  return team;
}

Partials Reducer::first_pass(const Lines& lines, const Matrix* out) const {
  const Size team =
      lines.are_contiguous ? team_for(lines.length, lines.count == 1 ? program_.group : 64) : 1;
  // One line is cut no finer than fills the device once, because a single group merges its chunks.
  const Size per_unit = !teams_ ? 256 : lines.count == 1 ? 1536 : 4096;
  const Size items = context_.device().compute_units * per_unit;
  const Size per_item =
      std::clamp(ceil_div(lines.length * lines.count, items), kMinPerItem, kMaxPerItem);
  const Size chunks = std::max<Size>(1, ceil_div(lines.length, per_item * team));
  const Size chunk_length = round_up(ceil_div(lines.length, chunks), 4 * team);

  const bool finishes = out != nullptr && chunks == 1;
  Partials parts{context_.pool().acquire(finishes ? 0 : lines.count * chunks * kStateBytes),
                 lines.count, chunks};
  Kernel& kernel =
      program_.kernel("partials")
          .bind(lines.length, lines.count, lines.first_index, lines.index_stride,
                lines.weights ? lines.weights->buffer() : Buffer(),
                lines.weights ? lines.weights->offset() : Size{0}, reduction_.na_rm,
                is_counterpart_, team, chunk_length, chunks, parts.states,
                finishes ? out->buffer() : Buffer(), finishes ? out->offset() : Size{0});
  source_.bind(kernel, lines.staged)
      .launch_groups(ceil_div(lines.count * chunks * team, program_.group), program_.group);
  return parts;
}

Partials Reducer::partials(const Lines& lines) const { return first_pass(lines, nullptr); }

void Reducer::run(const Lines& lines, const Destination& to) const {
  const Partials parts = first_pass(lines, to.has_carry ? nullptr : to.out);
  if (parts.states) combine(parts, to);
}

void Reducer::combine(const Partials& parts, const Destination& to) const {
  const Size team = team_for(parts.chunks, program_.group);
  program_.kernel("combine")
      .bind(parts.states, parts.lines, parts.chunks, team, to.carry, to.carry_offset, to.has_carry,
            is_counterpart_, to.out != nullptr ? to.out->buffer() : Buffer(),
            to.out != nullptr ? to.out->offset() : Size{0})
      .launch_groups(ceil_div(parts.lines * team, program_.group), program_.group);
}

std::pair<Partials, Partials> Reducer::triangle_partials(const StagedLeaves& staged, Size order,
                                                         Size width, const Matrix& diagonal,
                                                         const std::optional<Matrix>& weights) {
  const auto states_for = [this](Buffer& kept, Size lines, Size chunks) {
    if (!kept) kept = context_.pool().acquire(lines * chunks * kStateBytes);
    return Partials{kept, lines, chunks};
  };
  const Partials rows =
      states_for(row_states_, order, ceil_div(width, std::max<Size>(1, tile_side(program_.group))));
  const Partials cols = states_for(col_states_, width, ceil_div(order, kStripRows));
  Kernel& kernel =
      program_.kernel("triangle_partials")
          .bind(order, width, diagonal.buffer(), weights ? weights->buffer() : Buffer(),
                weights ? weights->offset() : Size{0}, reduction_.na_rm, is_counterpart_,
                rows.states, cols.states);
  source_.bind(kernel, staged)
      .launch_groups(rows.chunks * cols.chunks, teams_ ? program_.group : 1);
  return {rows, cols};
}

}  // namespace clstats
