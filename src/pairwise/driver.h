// The pairwise driver: runs a metric on each pair of a row of x and a row of y, for matrices of any
// size and place, and hands the results to an epilogue (what is done with a finished distance).
//
// The driver cuts the rows into blocks that fit the device and the columns into slices, packs them,
// and carries each pair's state from slice to slice. An epilogue chooses which cells of a pair of
// blocks each pass runs on, and owns the results.
#pragma once

#include "pairwise/metrics.h"

namespace clstats {

#include "../../inst/kernels/pairwise/arguments.cl"

// The most rows of each side in a pair of blocks, as whole cells.
struct BlockRows {
  Size x, y;
  bool sliced;  // Whether the columns take more than one slice.
};

// What an epilogue needs of the device for such blocks.
struct Footprint {
  Size bytes = 0;
  Size largest_buffer = 0;
  Size states_per_row = 0;  // For each row of x, to carry between slices.
  double share = 1;         // Of the free memory, that the blocks may take with all this.
  Size most_sliced_rows = 16 * kCell;  // Bounds the states that are carried.
  Size most_rows = 1024 * kCell;       // Bounds the list of cells.
};

// Some columns of a pair of blocks.
struct Slice {
  Range columns;
  PackedRows x, y;
};

// The device's half of an epilogue: see inst/kernels/pairwise/driver.cl.
struct EpilogueKernel {
  std::vector<const char*> files;
  std::function<void(ProgramSpec&)> define;
  std::function<void(Kernel&)> bind;  // Binds EPILOGUE_PARAMETERS, with bind_more().

  // Whether it has SUMS_ROWS, which only the tiled loop offers. The shortcuts that a block's values
  // allow are then not taken, so that what is served does not depend on the blocks.
  bool sums_rows = false;
};

class PairwiseDriver;

class Epilogue {
 public:
  virtual ~Epilogue() = default;

  // Whether pairs (i, j) with i < j are not wanted, where x is paired with itself.
  virtual bool is_lower_triangle() const { return false; }

  virtual Footprint footprint(BlockRows rows) const = 0;

  // Called once, when the blocks are sized. `spare_bytes` of the device remain beside them.
  virtual void prepare(BlockRows rows, Size spare_bytes) = 0;

  // Each block of x meets the blocks of y in order, between these two calls.
  virtual void begin_rows(Range /*x_block*/) {}
  virtual void visit(PairwiseDriver& blocks) = 0;
  virtual void end_rows(Range /*x_block*/) {}
};

class PairwiseDriver {
 public:
  // Without y, the pairs are those of x's rows. Neither is without rows. The centre is that of y,
  // or of the larger table that the plan was made for.
  PairwiseDriver(const Matrix& x, const Matrix* y, PairwisePlan plan,
                 const Matrix* planned_for = nullptr);

  void run(Epilogue& epilogue);

  // The rest is for an epilogue's visit(), and concerns the present pair of blocks.
  Context& context() const { return x_.context(); }
  const PairwisePlan& plan() const { return plan_; }
  Range x_block() const { return x_block_; }
  Range y_block() const { return y_block_; }
  bool on_diagonal() const { return paired_with_itself_ && x_block_ == y_block_; }

  // The columns of a tile, in the loop whose kernel is being bound.
  Size tile_cols() const { return tile_cols_; }

  // The products in the whole job.
  double count_terms() const {
    return static_cast<double>(x_.rows()) * static_cast<double>(y_.size());
  }

  // False if the pass would leave every pair unserved.
  bool can_serve(const Pass& pass);

  // The blocks as the pass packs them, from this column on.
  Slice pack_slice(const Pass& pass, Size first_column = 0);

  // That this much of the blocks' work is done. Work that is repeated does not move the bar back.
  void report_progress(double share);

  // Runs the pass in the tiled loop, on these cells, which are that `share` of the blocks' work.
  // Null stands for all that hold wanted pairs.
  void run_pass(const Pass& pass, const std::vector<Cell>* cells, const EpilogueKernel& epilogue,
                ProgressShare share);

  // For a kernel that visits chosen pairs, a work-item each, with the bits of the tiled loop. It is
  // called `name`, and is in the last of `files`. `launch` gets it once for each slice, with
  // SLICE_PARAMETERS bound.
  void run_direct(const Pass& pass, const std::vector<const char*>& files, const char* name,
                  FunctionRef<void(Kernel&, const Slice&)> launch);

 private:
  static constexpr Size kMostBufferBytes = 1024 * kMiB;
  static constexpr Size kCarriedProducts =
      kCell * kCell * size_of(DType::Double);  // A cell's bytes.

  BlockRows whole_cells(Size block_rows) const;
  Footprint footprint(const Epilogue& epilogue, Size block_rows) const;
  Size choose_block_rows(const Epilogue& epilogue) const;
  void keep_y_on_device();
  bool is_sliced() const { return x_.cols() > plan_.slice; }
  std::optional<Rates> whole_number_form(const Slice& slice, Size cells) const;
  void reserve_carry(Size bytes);
  TileJob formula(const Pass& pass, bool may_be_missing) const;
  TileJob tile_job(const Pass& pass, const EpilogueKernel& epilogue, bool sliced,
                   bool may_be_missing) const;
  void bind_slice(Kernel& kernel, const Slice& slice, Size of_all, double parameter) const;
  std::vector<Cell> listed(const std::vector<Cell>* cells) const;
  void run_expanded(const Pass& pass, const std::vector<Cell>& cells,
                    const EpilogueKernel& epilogue, ProgressShare share);

  Matrix x_, y_;
  bool paired_with_itself_;
  PairwisePlan plan_;
  Buffer centre_, captured_, carry_;
  Size carry_bytes_ = 0, listed_states_ = 0, tile_cols_ = kCell;
  RowPacker x_packer_, y_packer_;
  Range x_block_, y_block_;
  ProgressShare block_share_;
  double reported_ = 0;
  bool triangle_ = false, met_non_finite_ = false;
};

// The type of the distances between rows of x and y: float for float, and otherwise double where
// the device has that.
DType distance_type(const Matrix& x, const Matrix& y);

}  // namespace clstats
