#include "linalg/two_sided.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "elementwise/lines.h"
#include "linalg/householder.h"
#include "linalg/utils.h"
#include "tile/gemm.h"

namespace clstats {

#include "../../inst/kernels/linalg/two_sided_arguments.cl"

namespace {

constexpr Size kTwoSidedBlock = 32;
constexpr Size kPanelTerms = 2 * kTwoSidedBlock;

// A phase on more elements outlasts the cost of its launch, and a chain of them would be long.
constexpr Size kMostChainedElements = Size{1} << 25;
constexpr Size kChainPatience = Size{1} << 21;  // Looks at the count of groups that are done.
constexpr Size kChainGaveUp = Size{1} << 30;

// The program, and the options that the host must know.
struct ReductionProgram {
  bool serial = false, chained = false;
  Size tile_rows = 0, tile_cols = 0;
  FittedProgram fitted{};

  ReductionProgram(const Matrix& a, bool symmetric) {
    fitted = with_ptx_if_it_builds(a.context(), "two_sided", has_volta_ptx(a.context()),
                                   [&](bool with_ptx) { return build(a, symmetric, with_ptx); });
  }

  FittedProgram build(const Matrix& a, bool symmetric, bool with_ptx) {
    chained = with_ptx;
    Context& context = a.context();
    const bool large = shares_tiles(context) && context.device().local_memory >= 32 * kKiB;
    return context.fit_groups(large ? 256 : 64, [&](Size group) {
      serial = !shares_tiles(context) || group == 1;
      Size col_lanes = 1;
      while (4 * col_lanes * col_lanes < group) col_lanes *= 2;
      tile_rows = serial ? 256 : 4 * group / col_lanes;
      // Narrow tiles are quicker to build.
      const Size micro_cols = serial || a.cols() > kFewColumns ? 8 : 1;
      tile_cols = serial ? 64 : micro_cols * col_lanes;
      return linalg_program(a, "two_sided_arguments")
          .add("linalg/group_total")
          .add("linalg/two_sided")
          .define("SYMMETRIC", Size{symmetric})
          .define("SERIAL", Size{serial})
          .define("CHAINED", Size{chained})
          .define("PATIENCE", kChainPatience)
          .define("GAVE_UP", kChainGaveUp)
          .define("TERMS", kPanelTerms)
          .define("TILE_ROWS", tile_rows)
          .define("TILE_COLS", tile_cols)
          .define("MICRO_COLS", micro_cols);
    });
  }
};

class TwoSidedReduction {
 public:
  TwoSidedReduction(const Matrix& a, bool symmetric)
      : a_(a),
        context_(a.context()),
        symmetric_(symmetric),
        program_(a, symmetric),
        chains_(program_.chained),
        q_(zeros(a.kind(), a.rows(), a.cols())),
        p_(symmetric ? q_ : zeros(a.kind(), a.cols(), a.cols())),
        work_(zeros(a.kind(), lay_out_workspace(), 1)),
        counts_(context_.upload(std::vector<cl_int>(ceil_div(a.cols(), kTwoSidedBlock)))) {}

  Reduced run();

 private:
  Size lay_out_workspace();
  Matrix in_workspace(Size offset, Size rows, Size cols) const {
    return work_.block({offset, offset + rows * cols}, {0, 1}).reshaped(rows, cols);
  }
  void start_block(Size begin);
  Kernel& bound(const char* name) const;
  bool run_chain(Size steps) const;
  void run_phases_apart(Size steps) const;

  const Matrix& a_;
  Context& context_;
  bool symmetric_;
  ReductionProgram program_;
  bool chains_;
  ReductionBlock block_{};
  Matrix q_, p_, work_;
  Buffer counts_;
};

// Returns its size.
Size TwoSidedReduction::lay_out_workspace() {
  const Size rows = block_.rows = a_.rows();
  const Size cols = block_.cols = a_.cols();
  block_.offset = a_.offset();
  block_.ld = a_.leading_dim();
  const Size down = block_.tile_row_end = ceil_div(rows, program_.tile_rows);
  const Size across = block_.tile_col_end = ceil_div(cols, program_.tile_cols);
  // Not a large power of two apart, a panel's columns do not evict each other from a cache.
  block_.left_ld = round_up(rows, 32) + 16;
  block_.right_ld = round_up(cols, 32) + 16;

  Size size = 0;
  const auto take = [&size](Size count) { return std::exchange(size, size + round_up(count, 32)); };
  block_.left = take(block_.left_ld * kPanelTerms);
  block_.right = take(block_.right_ld * kPanelTerms);
  block_.reduced = take(2 * cols);
  block_.line = take(rows);
  block_.squares = take(rows);
  block_.row_sums = take(rows * across);
  block_.col_sums = take(cols * down);
  block_.panel_sums = take(kPanelTerms * down);
  block_.quadratic_forms = take(down * down * (program_.tile_rows / program_.tile_cols));
  return size;
}

void TwoSidedReduction::start_block(Size begin) {
  const Size ratio = program_.tile_rows / program_.tile_cols;
  block_.begin = begin;
  block_.tile_row_begin = begin / program_.tile_rows;
  block_.tile_col_begin = symmetric_ ? block_.tile_row_begin * ratio : begin / program_.tile_cols;
  const Size down = block_.tile_row_end - block_.tile_row_begin;
  block_.matrix_tiles = symmetric_ ? ratio * down * (down + 1) / 2
                                   : down * (block_.tile_col_end - block_.tile_col_begin);
  block_.tiles = block_.matrix_tiles + down * ceil_div(kPanelTerms, program_.tile_cols);

  // Every finisher repeats some sums, so there are only as many as fill the device.
  const Size group = program_.fitted.group;
  const Size length = a_.rows() - begin;
  const Size items = context_.device().compute_units * group;
  block_.team = program_.serial ? 1 : std::max<Size>(1, group / 16);
  while (block_.team > 1 && block_.team * length > items) block_.team /= 2;
  block_.finishers = ceil_div(length * block_.team, group);
}

Kernel& TwoSidedReduction::bound(const char* name) const {
  Kernel& kernel = program_.fitted.kernel(name).bind(by_value(block_), a_.buffer(), work_.buffer(),
                                                     q_.buffer(), p_.buffer());
  return program_.chained ? kernel.bind_more(counts_) : kernel;
}

// The block in one launch. Returns whether that succeeded; if not, the matrix is as before.
bool TwoSidedReduction::run_chain(Size steps) const {
  const Size groups = block_.finishers + steps * (block_.tiles + block_.finishers);
  bound("run_phases").step(block_.tiles).launch_groups(groups, program_.fitted.group);
  std::vector<cl_int> counts(block_.begin / kTwoSidedBlock + 1);
  context_.read(counts_, counts.data(), static_cast<Size>(counts.size() * sizeof(cl_int)));
  return counts.back() == groups;
}

void TwoSidedReduction::run_phases_apart(Size steps) const {
  const bool chained = program_.chained;
  const Size group = program_.fitted.group;
  Kernel& multiply = bound(chained ? "run_phases" : "multiply_tiles");
  Kernel& finish = bound(chained ? "run_phases" : "finish_steps");
  for (Size step = -1; step < steps; ++step) {
    const Size task = (step + 1) * (block_.tiles + block_.finishers);
    if (step >= 0) {
      multiply.step(chained ? task : step).launch_groups(block_.tiles, program_.serial ? 1 : group);
    }
    finish.step(chained ? task + block_.tiles : step).launch_groups(block_.finishers, group);
  }
}

Reduced TwoSidedReduction::run() {
  const Size n = a_.cols();
  const Matrix left = in_workspace(block_.left, block_.left_ld, kPanelTerms);
  const Matrix right = in_workspace(block_.right, block_.right_ld, kPanelTerms);
  for (Size begin = 0; begin < n; begin += kTwoSidedBlock) {
    const Range rows{begin, a_.rows()};
    const Range cols{begin, n};
    if (begin > 0) {
      const Range terms{0, kPanelTerms};
      gemm_resident({left.block(rows, terms)}, {right.block(cols, terms), true},
                    a_.block(rows, cols), -1, 1, symmetric_ ? Part::Lower : Part::All);
      checkpoint(context_, begin, n);
    }
    start_block(begin);
    const Size steps = symmetric_ ? std::min(kTwoSidedBlock, cols.size() - 1)
                                  : std::min(kPanelTerms, 2 * cols.size() - 1);
    if (chains_ && rows.size() * cols.size() <= kMostChainedElements) {
      chains_ = run_chain(steps);
      if (chains_) continue;
    }
    run_phases_apart(steps);
  }

  const std::vector<double> interleaved = to_values(in_workspace(block_.reduced, 2 * n, 1));
  double largest = 0;
  for (const double value : interleaved) largest = std::max(largest, std::abs(value));
  Reduced out{{}, {}, q_, p_, symmetric_, largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1};
  for (Size j = 0; j < n; ++j) {
    out.diagonal.push_back(interleaved[2 * j] / out.unit);
    out.off_diagonal.push_back(interleaved[2 * j + 1] / out.unit);
  }
  return out;
}

Matrix reflected(const Matrix& vectors, bool symmetric, const std::vector<double>& c, Size cols) {
  const FittedProgram program = ReductionProgram(vectors, symmetric).fitted;
  const Matrix corner = from_values(c, vectors.kind());
  Matrix out = Matrix::allocate(vectors.kind(), vectors.rows(), cols);
  program.kernel("reflect_columns")
      .bind(vectors.buffer(), vectors.rows(), vectors.cols(), corner.buffer(), out.buffer())
      .launch_groups(cols, program.group);
  return out;
}

}  // namespace

std::vector<double> Reduced::rescaled(std::vector<double> values) const {
  for (double& value : values) value *= unit;
  return values;
}

void Reduced::apply_left(const Matrix& c) const {
  symmetric ? apply_right(c) : apply_q(q, c, false);
}

// These vectors leave the first row alone.
void Reduced::apply_right(const Matrix& c) const {
  apply_q_from_second_row(p.block({1, p.rows()}, {0, p.cols() - 1}), c);
}

Matrix Reduced::left_times(const std::vector<double>& c, Size cols) const {
  return reflected(q, symmetric, c, cols);
}

Matrix Reduced::right_times(const std::vector<double>& c) const {
  return reflected(p, symmetric, c, p.cols());
}

Reduced tridiagonalise(const Matrix& a) { return TwoSidedReduction(a, true).run(); }

Reduced bidiagonalise(const Matrix& a) { return TwoSidedReduction(a, false).run(); }

}  // namespace clstats
