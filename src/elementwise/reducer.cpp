#include "elementwise/reducer.h"

#include <algorithm>
#include <map>

#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMinPerItem = 16;
constexpr Size kMaxPerItem = 4096;  // Bounds the rounding of a float sum's compensation.

struct Reduction {
  const char* file;
  Size variant;
};

Reduction find_reduction(const std::string& name) {
  static const std::map<std::string, Reduction> all{
      {"sum", {"sum", 0}},           {"mean", {"sum", 1}},         {"prod", {"prod", 0}},
      {"dot", {"dot", 0}},           {"min", {"extreme", 0}},      {"max", {"extreme", 1}},
      {"which.min", {"extreme", 2}}, {"which.max", {"extreme", 3}}};
  const auto found = all.find(name);
  if (found == all.end()) throw Error(ErrorKind::Internal, "Unknown reduction.");
  return found->second;
}

ProgramSpec reduction_program(const std::string& name, DType x, std::optional<DType> out,
                              bool teams, bool scans) {
  const Reduction reduction = find_reduction(name);
  ProgramSpec spec;
  spec.add(std::string("elementwise/reductions/") + reduction.file)
      .add("elementwise/reduce")
      .define("X", x)
      .define("VARIANT", reduction.variant)
      .define("WEIGHTED", Size{name == "dot"})
      .define("TEAMS", Size{teams});
  if (scans) spec.add("elementwise/scan");
  return out ? spec.define("OUT", *out) : spec.define_word("OUT", "long");
}

}  // namespace

Reducer::Reducer(Context& context, const std::string& name, DType x, std::optional<DType> out,
                 bool na_rm, bool scans)
    : context_(context),
      na_rm_(na_rm),
      teams_(context.device().kind != "cpu"),
      program_(context.fit_groups(256, reduction_program(name, x, out, teams_, scans))) {}

Size Reducer::team_for(Size length, Size most) const {
  Size team = 1;
  while (teams_ && 2 * team <= std::min(most, program_.group) && 4 * team < length) team *= 2;
  return team;
}

Partials Reducer::partials(const Matrix& block, Margin margin, const Matrix* weights,
                           Size first_index, Size index_stride, bool shares_chunks) const {
  const bool down = margin == Margin::Cols;
  const Size length = down ? block.rows() : block.cols();
  const Size lines = down ? block.cols() : block.rows();
  const Size team = down && shares_chunks ? team_for(length, lines == 1 ? program_.group : 64) : 1;
  // One line is cut no finer than fills the device once, because a single group merges its chunks.
  const Size per_unit = !teams_ || !shares_chunks ? 256 : lines == 1 ? 1536 : 4096;
  const Size items = context_.device().compute_units * per_unit;
  const Size per_item = std::clamp(ceil_div(length * lines, items), kMinPerItem, kMaxPerItem);
  const Size chunks = std::max<Size>(1, ceil_div(length, per_item * team));
  const Size chunk_length = round_up(ceil_div(length, chunks), 4 * team);

  Partials parts{context_.pool().acquire(lines * chunks * kStateBytes), lines, chunks,
                 chunk_length};
  kernel("partials")
      .bind(block.buffer(), block.offset(), down ? Size{1} : block.leading_dim(),
            down ? block.leading_dim() : Size{1}, length, lines, first_index, index_stride,
            weights == nullptr ? Buffer() : weights->buffer(),
            weights == nullptr ? Size{0} : weights->offset(), na_rm_, team, chunk_length, chunks,
            parts.states)
      .launch_groups(ceil_div(lines * chunks * team, program_.group), program_.group);
  return parts;
}

void Reducer::combine(const Partials& parts, const Buffer& carry, bool has_carry, const Buffer& out,
                      Size out_offset) const {
  const Size team = team_for(parts.chunks, program_.group);
  kernel("combine")
      .bind(parts.states, parts.lines, parts.chunks, team, carry, has_carry, out, out_offset)
      .launch_groups(ceil_div(parts.lines * team, program_.group), program_.group);
}

}  // namespace clstats
