// Dot products from int8 residues (Ozaki scheme II): scale the rows and round them to whole
// numbers, split those into residues, multiply each plane in the narrow loop, and rebuild by the
// Chinese remainder theorem. Only the rounding errs. docs/tensor-cores.md has the bounds.
#pragma once

#include "tile/moduli.h"
#include "tile/narrow_loop.h"

namespace clstats {

// Beyond this a sum of residues' products could pass 2^30.
constexpr Size kDeepestResidues = 65536;

// An operand whose column k is scaled by 2^(sign * balance[k]), unless `balance` is null.
struct BalancedOperand {
  TileOperand operand;
  Buffer balance = nullptr;
  Size sign = 1;
};

// Scales the columns of a and b in opposite ways, so that their sizes agree.
void balance_columns(BalancedOperand& a, BalancedOperand& b);

// How to scale each row: see inst/kernels/tile/residues/measure.cl.
struct RowScales {
  // The rows get lengths in (room / 2, room].
  RowScales(const BalancedOperand& x, double room);

  // Device memory for each row, while they are measured.
  static constexpr Size kBytes = 1056;

  std::vector<CellSummary> read_summaries() const;

  Context& context;
  Size cells;
  Buffer shifts, exact_shifts, bounds, summaries;
};

// Rows, each scaled by 2^(shifts[i] + extra_bits), as int8.
struct SplitRows {
  Panels panels;
  Size moduli;    // 0 for one plane of the values themselves.
  Buffer shifts;  // Null for none.
  Size extra_bits;
};

SplitRows split_rows(const BalancedOperand& x, Size moduli, Buffer shifts, Size extra_bits = 0);

// The magnitudes of the scaled rows, for the guard.
SplitRows split_magnitudes(const BalancedOperand& x, const RowScales& scales);

// A job of the tiled loop on the dot products of split rows, which are made alike.
struct ResidueJob {
  TileJob job;
  DType accumulated;
  std::function<void(Kernel&)> bind;
  bool serves = true;  // Whether it gives results, which Usage counts.
};

void multiply_split(Context& context, const Rates& rates, const SplitRows& a, const SplitRows& b,
                    const CellPairs& cells, const ResidueJob& job,
                    const TileLoop::Progress& after_batch);

// The least memory that this needs beside the split rows.
inline Size least_workspace(Size moduli) {
  return std::max<Size>(4, moduli) * NarrowLoop::kPairBytes;
}

// The estimated time of multiply_split() for one pair of rows.
double seconds_per_pair(const Rates& rates, Size depth, Size moduli);

}  // namespace clstats
