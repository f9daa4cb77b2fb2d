// gemm from int8 residues, with its guard. An element is served only if it is exact, or its error
// is proved to be at most sqrt(k) u (|A||B|)[i, j]. The other cells are left to the wide types.
#pragma once

#include "tile/residues.h"

namespace clstats {

class ResidueGemm {
 public:
  // For the dot products of the rows of a and b. With `symmetric`, b's rows are the first of a's,
  // and only those up to the diagonal are wanted. Nothing if that would not pay, or not fit the
  // memory limit.
  static std::optional<ResidueGemm> plan(const TileOperand& a, const TileOperand& b,
                                         bool symmetric);

  // The most columns in one run.
  Size depth() const { return depth_; }

  // Runs the job on the cells that it can serve, and returns the others. Nothing stands for all.
  std::optional<std::vector<Cell>> run(const TileOperand& a, const TileOperand& b,
                                       const ResidueJob& job,
                                       const TileLoop::Progress& after_batch) const;

 private:
  struct Side;
  struct Choice;

  ResidueGemm(const TileOperand& a, const TileOperand& b, bool symmetric);
  bool fit_depth(Size room, Size largest_buffer);
  double seconds(double cells, Size moduli) const;
  double wide_seconds(double cells) const;
  bool pays(Size moduli) const;
  std::optional<Choice> exact_choice(const Side& a, const Side& b,
                                     const std::vector<Cell>& cells) const;
  std::vector<cl_uint> run_guard(const Side& a, const Side& b, const CellPairs& pairs) const;
  std::optional<cl_uint> best_level(const std::vector<cl_uint>& levels) const;
  std::optional<Choice> guarded_choice(Side a, Side b, const std::vector<Cell>& cells,
                                       const CellPairs& pairs) const;

  Context* context_;
  DType type_;
  Size a_rows_, b_rows_, depth_;
  bool symmetric_;
  Size moduli_;   // What the guard tries first.
  double cells_;  // In the whole result.
  Rates rates_{};
};

}  // namespace clstats
