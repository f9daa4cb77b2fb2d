// The host's side of the tiled loop (inst/kernels/tile.cl): choosing a form, and launching it.
#pragma once

#include <vector>

#include "runtime/context.h"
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

// How a form wants its operands laid out.
struct PanelShape {
  Size panel;  // Rows side by side.
  Size step;   // The depth is padded to a multiple of this.

  bool operator==(const PanelShape& other) const {
    return panel == other.panel && step == other.step;
  }
};

PanelShape panel_shape(const Tiling& tiling);

class TileLoop {
 public:
  // Builds the job in `files` with the first row of the tuning table that works.
  TileLoop(Context& context, Work work, DType real, ProgramSpec options,
           const std::vector<std::string>& files);

  const Tiling& tiling() const { return tiling_; }

  // Bind the job's parameters to this before run().
  Kernel& kernel() const { return *kernel_; }

  void run(const Buffer& a, const Buffer& b, Size depth, const std::vector<Cell>& cells,
           const std::function<void(double)>& after_batch) const;

 private:
  Context& context_;
  Tiling tiling_{};
  Kernel* kernel_ = nullptr;
};

// Whether the tuning table gives the device a form that works in double at full speed.
bool prefers_double(const Context& context);

}  // namespace clstats
