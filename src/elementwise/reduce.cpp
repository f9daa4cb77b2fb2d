#include "elementwise/reduce.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kStateBytes = 32;
constexpr Size kMostLines = kMiB;
constexpr Size kMostReduced = 1024 * kMiB;  // Elements in one launch.
constexpr Size kLeastPerItem = 16;
constexpr Size kMostPerItem = 4096;  // Bounds the rounding of what a float sum has lost.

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

DType reduced_type(const Matrix& x, const std::string& name) {
  if (name == "min" || name == "max") return promote(x.type(), DType::Integer);
  return x.context().real_for(x.type());
}

// The states of the pieces of each line of a block.
struct Partials {
  Buffer states;
  Size lines, pieces, piece_length;
};

// The kernels of reduce.cl and scan.cl for one reduction. Without `out` its result is a long.
class Reducer {
 public:
  Reducer(Context& context, const std::string& name, DType x, std::optional<DType> out, bool skip);

  // `first_index` and `index_step` place the block's columns among all elements.
  Partials partials(const Matrix& block, Margin margin, const Matrix* weights = nullptr,
                    Size first_index = 0, Size index_step = 0, bool shares_pieces = true) const;

  // `out` is null until the last block.
  void combine(const Partials& parts, const Buffer& running, bool resumes, const Buffer& out,
               Size out_offset) const;

  void add(const char* file) { spec_.add(file); }
  Kernel& kernel(const char* name) const { return context_.kernel(spec_, name); }

 private:
  Size team_for(Size length, Size most) const;

  Context& context_;
  bool skip_;
  Size group_;
  bool teams_;
  ProgramSpec spec_;
};

Reducer::Reducer(Context& context, const std::string& name, DType x, std::optional<DType> out,
                 bool skip)
    : context_(context),
      skip_(skip),
      group_(context.device().group_up_to(256)),
      teams_(context.device().kind != "cpu") {
  const Reduction reduction = find_reduction(name);
  spec_.add(std::string("elementwise/reductions/") + reduction.file)
      .add("elementwise/reduce")
      .define("X", x)
      .define("VARIANT", reduction.variant)
      .define("WEIGHTED", Size{name == "dot"})
      .define("TEAMS", Size{teams_})
      .define("GROUP", group_);
  if (out) {
    spec_.define("OUT", *out);
  } else {
    spec_.define_word("OUT", "long");
  }
}

Size Reducer::team_for(Size length, Size most) const {
  Size team = 1;
  while (teams_ && 2 * team <= std::min(most, group_) && 4 * team < length) team *= 2;
  return team;
}

Partials Reducer::partials(const Matrix& block, Margin margin, const Matrix* weights,
                           Size first_index, Size index_step, bool shares_pieces) const {
  const bool down = margin == Margin::Cols;
  const Size length = down ? block.rows() : block.cols();
  const Size lines = down ? block.cols() : block.rows();
  const Size team = down && shares_pieces ? team_for(length, lines == 1 ? group_ : 64) : 1;
  // One line is cut no finer than fills the device once, because a single group merges its pieces.
  const Size per_unit = !teams_ || !shares_pieces ? 256 : lines == 1 ? 1536 : 4096;
  const Size items = context_.device().compute_units * per_unit;
  const Size per_item = std::clamp(ceil_div(length * lines, items), kLeastPerItem, kMostPerItem);
  const Size pieces = std::max<Size>(1, ceil_div(length, per_item * team));
  const Size piece_length = round_up(ceil_div(length, pieces), 4 * team);

  Partials parts{context_.pool().acquire(lines * pieces * kStateBytes), lines, pieces,
                 piece_length};
  kernel("partials")
      .bind(block.buffer(), block.offset(), down ? Size{1} : block.leading_dim(),
            down ? block.leading_dim() : Size{1}, length, lines, first_index, index_step,
            weights == nullptr ? Buffer() : weights->buffer(),
            weights == nullptr ? Size{0} : weights->offset(), skip_, team, piece_length, pieces,
            parts.states)
      .launch_groups(ceil_div(lines * pieces * team, group_), group_);
  return parts;
}

void Reducer::combine(const Partials& parts, const Buffer& running, bool resumes, const Buffer& out,
                      Size out_offset) const {
  const Size team = team_for(parts.pieces, group_);
  kernel("combine")
      .bind(parts.states, parts.lines, parts.pieces, team, running, resumes, out, out_offset)
      .launch_groups(ceil_div(parts.lines * team, group_), group_);
}

// Blocks of x that leave room for their states and results.
BlockShape reduction_blocks(const Matrix& x, DType type, Margin margin) {
  Context& context = x.context();
  const bool in_place = is_resident(x) && x.type() == type;
  BlockShape shape = block_shape(context, x.rows(), x.cols(), in_place ? 0 : 2 * size_of(type));
  Size& lines = margin == Margin::Rows ? shape.rows : shape.cols;
  Size& length = margin == Margin::Rows ? shape.cols : shape.rows;
  lines = std::min(lines, kMostLines);
  if (lines > kKiB) lines = block_shape(context, lines, 1, 3 * kStateBytes).rows;
  length = std::min(length, kMostReduced / lines);
  return shape;
}

Matrix reduce_lines(const Matrix& x, const Reducer& reducer, DType type, Margin margin,
                    const Matrix* weights, Kind kind) {
  const bool by_row = margin == Margin::Rows;
  const Size length = by_row ? x.cols() : x.rows();
  Matrix out = Matrix::allocate(kind, by_row ? x.rows() : x.cols(), 1);
  const BlockShape shape = reduction_blocks(x, type, margin);
  const Size most_length = by_row ? shape.cols : shape.rows;

  for_each_block(out.rows(), 1, {by_row ? shape.rows : shape.cols, 1}, [&](Range lines, Range one) {
    const Buffer running =
        x.context().pool().acquire(length > most_length ? lines.size() * kStateBytes : 0);
    write_block(out, lines, one, false, [&](const Matrix& to) {
      Size first = 0;
      do {
        if (first > 0) client().check_interrupt();
        const Range along = part(first, most_length, length);
        const Matrix block = stage(x, by_row ? lines : along, by_row ? along : lines, type);
        std::optional<Matrix> factors;
        if (weights != nullptr) factors = stage(*weights, along, one, type);
        reducer.combine(reducer.partials(block, margin, factors ? &*factors : nullptr), running,
                        first > 0, along.end == length ? to.buffer() : Buffer(), to.offset());
        first = along.end;
      } while (first < length);
    });
  });
  return out;
}

}  // namespace

Matrix reduce(const Matrix& x, const std::string& name, Margin margin, bool skip_missing) {
  const DType out = reduced_type(x, name);
  const Reducer reducer(x.context(), name, x.type(), out, skip_missing);
  return reduce_lines(x, reducer, x.type(), margin, nullptr, x.kind().of(out));
}

Matrix weighted_sums(const Matrix& x, Margin margin, const Matrix& weights, Kind kind) {
  const Matrix column = weights.flattened();
  const Reducer reducer(x.context(), "dot", kind.type, kind.type, false);
  return reduce_lines(x, reducer, kind.type, margin, &column, kind);
}

double reduce_all(const Matrix& all, const std::string& name, bool skip_missing) {
  const Matrix x = all.is_contiguous() || all.size() == 0 ? all.flattened() : all;
  Context& context = x.context();
  const bool counts = name.rfind("which", 0) == 0 || (name == "sum" && x.type() < DType::Float);
  const DType type = reduced_type(x, name);
  const Reducer reducer(context, name, x.type(), counts ? std::nullopt : std::optional(type),
                        skip_missing);
  const Buffer running = context.pool().acquire(kStateBytes);
  const Buffer result = context.pool().acquire(sizeof(double));

  // An empty matrix is one empty block.
  const BlockShape shape = reduction_blocks(x, x.type(), Margin::Cols);
  for_each_block(std::max<Size>(1, x.rows()), x.cols(), shape, [&](Range rows, Range cols) {
    rows.end = std::min(rows.end, x.rows());
    Partials parts = reducer.partials(stage(x, rows, cols), Margin::Cols, nullptr,
                                      rows.begin + cols.begin * x.rows(), x.rows());
    parts.pieces *= std::exchange(parts.lines, 1);
    const bool last = rows.end == x.rows() && cols.end == x.cols();
    reducer.combine(parts, running, rows.begin + cols.begin > 0, last ? result : Buffer(), 0);
  });

  Size whole = 0;
  double value = 0;
  char* into = reinterpret_cast<char*>(&value);
  context.read(result, &whole, counts ? Size{sizeof whole} : size_of(type));
  if (!counts) {
    convert(type, reinterpret_cast<const char*>(&whole), DType::Double, into, 1);
  } else if (whole == std::numeric_limits<Size>::min()) {
    put_missing(DType::Double, into);
  } else {
    value = static_cast<double>(whole);
  }
  return value;
}

Matrix scan(const Matrix& all, const std::string& name) {
  const Matrix x = all.flattened();
  Context& context = x.context();
  const DType type =
      name == "prod" ? context.real_for(x.type()) : promote(x.type(), DType::Integer);
  Matrix out = Matrix::allocate(x.kind().of(type), x.rows(), 1);
  Reducer reducer(context, name, x.type(), type, false);
  reducer.add("elementwise/scan");
  const Buffer running = context.pool().acquire(kStateBytes);
  const BlockShape shape =
      block_shape(context, x.rows(), 1, is_resident(x) ? 2 : 3 * size_of(type));
  for_each_block(x.rows(), 1, shape, [&](Range rows, Range one) {
    const Matrix block = stage(x, rows, one);
    const Partials parts = reducer.partials(block, Margin::Cols, nullptr, rows.begin, 0, false);
    reducer.kernel("precede").bind(parts.states, parts.pieces, running, rows.begin > 0).launch(1);
    write_block(out, rows, one, false, [&](const Matrix& to) {
      reducer.kernel("scan")
          .bind(block.buffer(), block.offset(), rows.size(), rows.begin, parts.piece_length,
                parts.states, to.buffer(), to.offset())
          .launch_over(parts.pieces);
    });
  });
  return out;
}

}  // namespace clstats
