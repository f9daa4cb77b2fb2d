// The host's side of the tiled loop (inst/kernels/tile/loop.cl), the blocked gemm loop that
// products and distances share: choosing a form, and launching it.
#pragma once

#include <algorithm>
#include <vector>

#include "matrix/matrix.h"
#include "runtime/tuning.h"

namespace clstats {

#include "../../inst/kernels/tile/arguments.cl"

constexpr Size kCell = 128;

// The first rows of A and B in a square of kCell by kCell pairs.
struct Cell {
  cl_int i, j;
};

// The cells that cover `rows` by `cols`, which start at multiples of kCell, or those of them that
// reach below the diagonal. Neighbours in the list share rows, for the cache.
std::vector<Cell> list_cells(Range rows, Range cols, bool lower);

// The cells that TileLoop::run_all() launches for one split.
Size count_cells(Size a_rows, Size b_rows, bool lower);

// A strided device matrix whose rows are paired, or whose columns are if `transposed`.
struct TileOperand {
  Matrix x;
  bool transposed = false;

  Size rows() const { return transposed ? x.cols() : x.rows(); }
  Size depth() const { return transposed ? x.rows() : x.cols(); }
};

// The operands' type in memory, the type in which they reach the multiplier, and that of the sums.
struct TileTypes {
  DType stored, multiplied, accumulated;
};

// What the loop does with a pair: files under inst/kernels, and the options that they need.
struct TileJob {
  ProgramSpec options;
  std::vector<std::string> files;

  // Whether one program is to serve all four transposes, at some cost in speed. The mma form
  // cannot.
  bool shares_transposes = false;
};

// One step's place in the progress of a whole call.
struct ProgressShare {
  double done = 0, own = 1;

  // The place of a step that does `amount` of this one's `all`, after `before`.
  ProgressShare of(double before, double amount, double all) const {
    return {at(before / all), own * amount / all};
  }
  ProgressShare of(Range range, Size all) const {
    return of(static_cast<double>(range.begin), static_cast<double>(range.size()),
              static_cast<double>(std::max<Size>(1, all)));
  }
  double at(double share) const { return done + own * share; }
};

class TileLoop {
 public:
  // Builds the job with the first row of the tuning table that works. The operands have one real
  // type, and at most 2^30 rows.
  TileLoop(Work work, TileOperand a, TileOperand b, const TileJob& job);

  TileTypes types() const;
  Size tile_cols() const { return tiling_.tile_cols; }

  // Bind the job's parameters to this before running.
  Kernel& kernel() const { return *kernel_; }

  using Progress = std::function<void(double)>;
  void run(const std::vector<Cell>& cells, const Progress& after_batch) const;
  void run(const Buffer& list, Size cells, const Progress& after_batch) const;

  // Runs all cells, once for each `split_depth` columns (split-K). That is a multiple of kCell.
  // With `lower` there is one split, and most cells above the diagonal are left out.
  void run_all(Size split_depth, bool lower, const Progress& after_batch) const;

 private:
  ProgramSpec with_form(ProgramSpec spec, bool shares_transposes) const;
  void launch(const Buffer& list, Size cells, Size split_depth, bool lower,
              const Progress& after_batch) const;

  TileOperand a_, b_;
  Tiling tiling_{};
  Kernel* kernel_ = nullptr;
};

// Whether the tuning table gives the device a form that works in double at full speed.
bool prefers_double(const Context& context);

}  // namespace clstats
