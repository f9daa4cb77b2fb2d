// The first pass sums each row of each tile. The last adds the pairs that it has left out, so that
// each distance has the bits of a stored one.
#include "pairwise/row_sums.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "elementwise/reducer.h"
#include "matrix/copy.h"
#include "pairwise/lazy.h"

namespace clstats {
namespace {

// Beyond these, storing a block costs little beside computing it, and the build grows long.
constexpr Size kMostFusedColumns = 512;
constexpr Size kMostFusedSteps = 24;
constexpr Size kFewSummedColumns = 16;
// For the sums of tiles: this, or as much as the data take.
constexpr Size kLeastWorkspace = 64 * kMiB;

class RowSums final : public Epilogue {
 public:
  RowSums(const Expression& expression, const PairwisePlan& plan, const Matrix* weights,
          std::optional<Size> own_col, Size data_bytes, Matrix out);

  Footprint footprint(BlockRows rows) const override;
  void prepare(BlockRows rows, Size /*spare_bytes*/) override { largest_ = rows; }
  void begin_rows(Range rows) override;
  void visit(PairwiseDriver& blocks) override;
  void end_rows(Range rows) override;

 private:
  void run_pass(PairwiseDriver& blocks, const Pass& pass, const std::vector<Cell>* cells,
                const Buffer& marks);
  Kernel& totals(const char* name) const;

  const Expression& expression_;
  DType real_;
  const Matrix* weights_;
  std::optional<Size> own_col_;  // Of the first row, if the matrix is symmetric.
  Size workspace_, narrowest_tile_ = kCell;
  Matrix out_;
  Size padded_rows_ = 0;
  BlockRows largest_{};
  Buffer states_, parts_, left_out_;
  bool repairs_;
  Size parts_bytes_ = 0;
  bool starts_ = true;
};

RowSums::RowSums(const Expression& expression, const PairwisePlan& plan, const Matrix* weights,
                 std::optional<Size> own_col, Size data_bytes, Matrix out)
    : expression_(expression),
      real_(plan.real),
      weights_(weights),
      own_col_(own_col),
      workspace_(std::max(kLeastWorkspace, data_bytes)),
      out_(std::move(out)),
      repairs_(plan.passes.size() > 1) {
  for (const Pass* pass : {&plan.passes.front(), &plan.passes.back()}) {
    narrowest_tile_ =
        std::min(narrowest_tile_, tilings(out_.context().device(), pass->work).front().tile_cols);
  }
}

Footprint RowSums::footprint(BlockRows rows) const {
  Footprint needs;
  needs.largest_buffer = rows.x * (rows.y / narrowest_tile_) * size_of(real_);
  needs.bytes = needs.largest_buffer + rows.x * (2 * kStateBytes + size_of(real_)) +
                rows.y * size_of(real_) + rows.x / kCell * (rows.y / kCell);
  if (repairs_) {
    needs.bytes += rows.x * rows.y / 8;
    needs.largest_buffer = std::max(needs.largest_buffer, rows.x * rows.y / 8);
  }
  needs.share = 0.8;
  const auto most = static_cast<Size>(std::sqrt(workspace_ / size_of(real_) * narrowest_tile_));
  needs.most_rows = std::min(needs.most_rows, most);
  return needs;
}

Kernel& RowSums::totals(const char* name) const {
  return out_.context().kernel(ProgramSpec()
                                   .add("elementwise/reductions/sum")
                                   .add("pairwise/row_totals")
                                   .define("X", real_)
                                   .define("OUT", real_)
                                   .define("VARIANT", Size{0}),
                               name);
}

void RowSums::begin_rows(Range rows) {
  padded_rows_ = round_up(rows.size(), kCell);
  if (!states_) states_ = out_.context().pool().acquire(2 * largest_.x * kStateBytes);
  starts_ = true;
}

// With `cells`, it is the repair of those that are marked.
void RowSums::run_pass(PairwiseDriver& blocks, const Pass& pass, const std::vector<Cell>* cells,
                       const Buffer& marks) {
  const Range rows = blocks.x_block(), cols = blocks.y_block();
  std::optional<Matrix> factors;
  if (weights_ != nullptr) factors = stage(*weights_, cols, {0, 1}, real_);
  const RowSumArguments arguments{
      rows.size(), cols.size(),
      own_col_ ? *own_col_ + rows.begin - cols.begin : std::numeric_limits<cl_int>::min(),
      factors ? factors->offset() : 0};
  const auto count_tiles = [&] { return ceil_div(cols.size(), blocks.tile_cols()); };
  const EpilogueKernel kernel{
      {"pairwise/row_sums"},
      [&](ProgramSpec& spec) {
        expression_.add_source(spec);
        spec.define("DISTANCE", expression_.leaves().front().type())
            .define("WEIGHTED", Size{factors.has_value()})
            .define("REPAIR", Size{cells != nullptr})
            .define("IS_LAST", Size{&pass == &blocks.plan().passes.back()});
      },
      [&](Kernel& tiles) {
        const Size bytes = largest_.x * (largest_.y / blocks.tile_cols()) * size_of(real_);
        if (bytes > parts_bytes_) {
          parts_ = nullptr;
          parts_ = blocks.context().pool().acquire(bytes);
          parts_bytes_ = bytes;
        }
        tiles.bind_more(by_value(arguments), factors ? factors->buffer() : Buffer(), parts_, marks,
                        left_out_);
        expression_.bind(tiles, expression_.without_leaves());
      },
      true};
  blocks.run_pass(pass, cells, kernel, {});
  totals("add_tiles")
      .bind(parts_, padded_rows_, count_tiles(), blocks.tile_cols(), marks, Size{cells != nullptr},
            std::exchange(starts_, false), states_)
      .launch_over(rows.size());
}

void RowSums::visit(PairwiseDriver& blocks) {
  const std::vector<Pass>& passes = blocks.plan().passes;
  const Size down = padded_rows_ / kCell;
  std::vector<cl_uchar> unserved(round_up(down * ceil_div(blocks.y_block().size(), kCell), 4));
  const Buffer marks = blocks.context().zeros(static_cast<Size>(unserved.size()));
  if (repairs_ && !left_out_) left_out_ = blocks.context().zeros(largest_.x * largest_.y / 8);
  run_pass(blocks, passes.front(), nullptr, marks);
  if (!repairs_) return;

  blocks.context().read(marks, unserved.data(), static_cast<Size>(unserved.size()));
  std::vector<Cell> cells;
  for (auto at = unserved.begin(); (at = std::find(at, unserved.end(), 1)) != unserved.end();
       ++at) {
    const Size mark = at - unserved.begin();
    cells.push_back(
        {static_cast<cl_int>(mark % down * kCell), static_cast<cl_int>(mark / down * kCell)});
  }
  if (cells.empty()) return;
  run_pass(blocks, passes.back(), &cells, marks);
  left_out_ = nullptr;
}

void RowSums::end_rows(Range rows) {
  write_block(out_, rows, {0, 1}, false, [&](const Matrix& to) {
    totals("finish_rows")
        .bind(states_, padded_rows_, to.buffer(), to.offset())
        .launch_over(rows.size());
  });
}

}  // namespace

std::optional<Matrix> fused_row_sums(const Matrix& x, Range rows, const Matrix* weights,
                                     Kind kind) {
  const std::shared_ptr<const Step> step = Step::of(x);
  const Expression expression = step ? Expression::fitted(*step) : Expression(x, x.type());
  const auto source = std::dynamic_pointer_cast<const LazyDistances>(
      expression.leaves().front().storage().deferred);
  if (!source || expression.leaves().size() > 1 || !expression.is_interpretable() ||
      expression.length() > kMostFusedSteps || source->col_data().cols() > kMostFusedColumns) {
    return std::nullopt;
  }
  // A function's program already has the element-wise functions, perhaps in another type.
  if (source->metric().formula) return std::nullopt;
  PairwisePlan plan = source->plan();
  // A small job does not repay a build, and residues have no such epilogue.
  const double pairs = static_cast<double>(x.rows()) * static_cast<double>(x.cols());
  if (!expression.is_worth_a_build(pairs) || plan.passes.front().moduli > 0 ||
      promote(kind.type, x.type()) > plan.real) {
    return std::nullopt;
  }
  // Stored distances of rows with NA may come from a pass in between.
  if (plan.passes.size() > 2 && !expression.is_smooth()) {
    for (const Matrix& data : source->inputs()) {
      if (data.size() > 0 && std::isnan(reduce_all(data, "max", false))) return std::nullopt;
    }
  }
  // Where no last bit can show, squares need not be rounded as in stats::dist.
  if (expression.is_smooth()) plan.passes.back().fused = true;
  // Large tiles leave too few registers for the expression.
  if (plan.passes.front().work == Work::Product) plan.passes.front().work = Work::Small;
  if (plan.passes.front().work == Work::Light && source->col_data().cols() <= kFewSummedColumns)
    plan.passes.front().work = Work::Few;

  const Matrix &all = source->row_data(), &cols = source->col_data();
  const Matrix sums = Matrix::allocate(kind.of(plan.real), rows.size(), 1);
  RowSums epilogue(expression, plan, weights,
                   source->is_symmetric() ? std::optional(rows.begin) : std::nullopt,
                   cols.size() * size_of(cols.type()), sums);
  source->driver(all.block(rows, {0, all.cols()}), &cols, plan).run(epilogue);
  expression.finish();
  return strided_as(sums, kind);
}

}  // namespace clstats
