// The host's side of the narrow loop (inst/kernels/tile/narrow/loop.cl), which multiplies int8 or
// fp16 on tensor cores: choosing a form that works, and launching it.
#pragma once

#include <optional>

#include "runtime/rates.h"
#include "tile/loop.h"

namespace clstats {

enum class Narrow { Int8, Half };

// A packed operand: see inst/kernels/tile/narrow/panels.cl.
struct Panels {
  static constexpr Size kLineBytes = 128;
  static constexpr Size kPartBytes = 32;  // What one instruction takes of a line.

  Panels(Context& context, Size rows, Size row_bytes, Size planes = 1);

  Size rows, steps, planes, plane_bytes;
  Size last_parts;  // The parts of a row's last line that are in use. The others hold zeros.
  Buffer buffer;
};

// A list of cells on the device, with neighbours that share their rows of A in pairs.
struct CellPairs {
  CellPairs(Context& context, const std::vector<Cell>& cells);

  // Those of list_cells() for whole operands, listed by the device. They have no numbers.
  CellPairs(Context& context, Size a_rows, Size b_rows, bool lower);

  Size cells, count;
  Buffer buffer;
};

class NarrowLoop {
 public:
  // The bytes of one plane of sums, for a pair of cells.
  static constexpr Size kPairBytes = 2 * kCell * kCell;

  NarrowLoop(Context& context, const Rates& rates, Narrow type, const TileJob& job);

  // With the job of tile/narrow/sums.cl, which reduces the sums of so many steps, or with 0 none.
  static NarrowLoop storing_sums(Context& context, const Rates& rates, Narrow type,
                                 Size reduced_steps);

  // Bind the job's parameters to this before each run.
  Kernel& kernel() const { return *kernel_; }

  // Runs every plane of a range of the pairs.
  void run(const Panels& a, const Panels& b, const CellPairs& pairs, Range range) const;

  // For a job with GRID: runs each of the cells of A that start at `tops` with each of `lefts`.
  void run_grid(const Panels& a, const Panels& b, const std::vector<cl_int>& tops,
                std::vector<cl_int> lefts, const TileLoop::Progress& after_batch) const;

 private:
  void launch(const Panels& a, const Panels& b, const Buffer& list, NarrowArguments arguments,
              const TileLoop::Progress& after_batch) const;

  Context& context_;
  NarrowForm form_;
  Size stages_;
  Kernel* kernel_;
};

// The best form of the narrow loop, unless it does not suit the job. A form is trusted only
// after a known-answer test, on first use: no document promises that the driver takes our PTX.
std::optional<Rates> choose_narrow_form(Context& context, Narrow type,
                                        const std::function<bool(const Rates&)>& suits);

}  // namespace clstats
