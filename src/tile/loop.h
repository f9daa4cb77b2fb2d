// The host's side of the tiled loop (inst/kernels/tile/loop.cl): choosing a form, and launching it.
#pragma once

#include <vector>

#include "matrix/matrix.h"
#include "runtime/tuning.h"

namespace clstats {

constexpr Size kCell = 128;

// The first rows of A and B in a square of kCell by kCell pairs.
struct Cell {
  cl_int i, j;
};

// The cells that cover `rows` by `cols`, which start at multiples of kCell. Those whose pairs all
// have i - j at most `diagonal` are left out. Neighbours in the list share rows, for the cache.
std::vector<Cell> list_cells(Range rows, Range cols, Size diagonal);

// A strided device matrix whose rows are paired, or whose columns are if `across`.
struct Operand {
  Matrix x;
  bool across;

  Size rows() const { return across ? x.cols() : x.rows(); }
  Size depth() const { return across ? x.rows() : x.cols(); }
};

class TileLoop {
 public:
  // Builds the job in `files` with the first row of the tuning table that works. The operands have
  // one real type, and at most 2^30 rows.
  TileLoop(Work work, Operand a, Operand b, ProgramSpec options,
           const std::vector<std::string>& files);

  // The type that the job's REAL stands for: the operands', or double on matrix units.
  DType real() const { return tiling_.form == Form::Matrix ? DType::Double : a_.x.type(); }

  // Bind the job's parameters to this before running.
  Kernel& kernel() const { return *kernel_; }

  using Progress = std::function<void(double)>;
  void run(const std::vector<Cell>& cells, const Progress& after_batch) const;

  // Runs all cells, once for each `piece_depth` columns. That is a multiple of kCell.
  void run_all(Size piece_depth, const Progress& after_batch) const;

 private:
  ProgramSpec with_form(ProgramSpec spec) const;
  void launch(const Buffer& list, Size cells, Size piece_depth, const Progress& after_batch) const;

  Operand a_, b_;
  Tiling tiling_{};
  Kernel* kernel_ = nullptr;
};

// Whether the tuning table gives the device a form that works in double at full speed.
bool prefers_double(const Context& context);

}  // namespace clstats
