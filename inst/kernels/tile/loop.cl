// The tiled loop, as in a blocked gemm: for each row i of A and row j of B, run through their
// columns in order, then hand the sum to the epilogue (what is done with a finished sum).
//
// A program is this file, then a job that says what to do with a pair, then one of forms/.
// The job defines
//
//   JOB_PARAMETERS, Job, READ_JOB   its kernel parameters, and an initialiser from them
//   State                           what is kept for a pair
//   bool  wanted(job, i, j, rows)   whether `rows` rows from i have work with the rows from j on
//   State begin(job, i, j)
//   void  accumulate(job, &state, a, b)
//   void  fold(&state)              after every FOLD_COLUMNS columns
//   WITH_EARLIER(job, state, i, j)  optional: adds a sum from memory. A form may do that for all
//                                   its pairs first, so that the loads are in flight together.
//   lanes epilogue_value(job, state, i, j)
//   void  epilogue_store(job, value, i, j)
//                                   after all of a work-item's calls to epilogue_value(), so that
//                                   the loads in those need not wait for stores
//   LONG_EPILOGUE                   if those two are long enough to slow the compiler. A form may
//                                   then take a few pairs at a time.
//   SUMS_ROWS                       if it instead wants a sum over each row of a tile, through
//   lanes add_to_row(job, sum, state, i, j)
//   void  store_row_sum(job, sum, i, left)
//
// Each call serves LANES consecutive rows of A, starting at i. Rows run up to a whole cell, so the
// job must ignore those past its edges.
//
// Layout   Element (i, k) of an operand is at offset + i + k * ld, or with TRANS_A (TRANS_B) at
//          offset + k + i * ld. Nothing past its edges is read.
// Launch   1-D, a group for each tile of each cell, from `first_tile` on. The cells are those in
//          `cells`. If that is null they are all of them, once for each split of split-K.
// Options  STORED: the operands' type in global memory.
//          MULTIPLIED: the type, at least as wide, in which they reach the multiplier.
//          ACCUMULATED: the type, at least as wide again, of the sums.
//          LANES: the SIMD lanes in a vector, or 1.
//          TILE_ROWS, TILE_COLS, MICRO_ROWS, MICRO_COLS, STEP, STAGES, WIDTH: see tuning.csv.

#define STRIP 8  // Cells side by side in the order of launch, so that they share rows in the cache.

#define TILE_PARAMETERS                                            \
  const TileArguments operands, __global const STORED *restrict a, \
      __global const STORED *restrict b, __global const int2 *restrict cells, long first_tile
#define FIND_TILE find_tile(operands, a, b, cells, first_tile)

// An operand from a tile's first row and column on.
typedef struct {
  __global const STORED* at;
  long ld;
  int rows;
} Operand;

typedef struct {
  int cell;   // Its place among the cells.
  int split;  // Of split-K.
  int i, j;   // The first rows of A and B.
  int depth;  // The columns in the split.
  Operand a, b;
} Tile;

INLINE long operand_step(long ld, bool transposed, long rows, long columns) {
  return transposed ? rows * ld + columns : rows + columns * ld;
}

// Ends a tile with SUMS_ROWS, once its work-items have left `count` sums for each row in `shares`.
// Without the last barrier, PoCL 3.1 sends all work-items into the loop, and the surplus ones
// overwrite the next tile's sums.
#define ADD_UP_SHARES(shares, count)                               \
  barrier(CLK_LOCAL_MEM_FENCE);                                    \
  for (int row = get_local_id(0); row < TILE_ROWS; row += GROUP) { \
    ACCUMULATED sum = shares[row];                                 \
    UNROLL for (int s = 1; s < (count); ++s) {                     \
      sum = add_keeping_na(sum, shares[s * TILE_ROWS + row]);      \
    }                                                              \
    store_row_sum(&job, sum, tile.i + row, tile.j);                \
  }                                                                \
  barrier(CLK_LOCAL_MEM_FENCE);

INLINE ACCUMULATED add_keeping_na(ACCUMULATED a, ACCUMULATED b) {
  return MAY_LOSE_NA(ACCUMULATED, a) ? a : MAY_LOSE_NA(ACCUMULATED, b) ? b : a + b;
}

INLINE Tile find_tile(TILE_PARAMETERS) {
  const int tiles_down = CELL / TILE_ROWS;
  const int in_cell = tiles_down * (CELL / TILE_COLS);
  const int number = first_tile + get_group_id(0);
  Tile tile;
  tile.cell = number / in_cell;
  tile.split = 0;
  if (cells) {
    tile.i = cells[tile.cell].x;
    tile.j = cells[tile.cell].y;
  } else {
    const int down = (operands.a.rows + CELL - 1) / CELL;
    const int across = (operands.b.rows + CELL - 1) / CELL;
    int place = tile.cell, left = 0, top = 0;
    if (operands.lower) {
      for (; left + STRIP < across && place >= STRIP * (down - left); left += STRIP) {
        place -= STRIP * (down - left);
      }
      top = left;
    } else {
      tile.split = place / (down * across);
      left = place % (down * across) / (STRIP * down) * STRIP;
      place = place % (down * across) - left * down;
    }
    const int width = min(STRIP, across - left);
    tile.i = (top + place / width) * CELL;
    tile.j = (left + place % width) * CELL;
  }
  tile.i += number % tiles_down * TILE_ROWS;
  tile.j += number % in_cell / tiles_down * TILE_COLS;

  const long first = tile.split * operands.split_depth;
  tile.depth = min(operands.split_depth, operands.depth - first);
  tile.a.at = a + operands.a.offset + operand_step(operands.a.ld, TRANS_A, tile.i, first);
  tile.a.ld = operands.a.ld;
  tile.a.rows = operands.a.rows - tile.i;
  tile.b.at = b + operands.b.offset + operand_step(operands.b.ld, TRANS_B, tile.j, first);
  tile.b.ld = operands.b.ld;
  tile.b.rows = operands.b.rows - tile.j;
  return tile;
}
