// The tiled loop: for each row i of A and row j of B, run through their columns in order.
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
//   lanes complete(job, state, i, j)
//   void  store(job, value, i, j)   after all of a work-item's calls to complete(), so that the
//                                   loads in those need not wait for stores
//   LONG_ENDING                     if those two are long enough to slow the compiler. A form may
//                                   then take a few pairs at a time.
//
// Each call serves LANES consecutive rows of A, starting at i. Rows run up to a whole cell, so the
// job must ignore those past its edges.
//
// Layout   Element (i, k) of an operand is at offset + i + k * stride, or with A_ACROSS (B_ACROSS)
//          at offset + k + i * stride. Nothing past its edges is read.
// Launch   1-D, a group for each tile of each cell, from `first_tile` on. The cells are those in
//          `cells`. If that is null they are all of them, once for each piece of the columns.
// Options  REAL: the type that is worked in. STORED: that of the operands, the same or float.
//          LANES: 1, or the length of a vector.
//          TILE_ROWS, TILE_COLS, PART_ROWS, PART_COLS, STEP, STAGES, WIDTH: see tuning.csv.

#define CELL 128
#define STRIP 8  // Cells side by side in the order of launch, so that they share rows in the cache.
#define FOLD_COLUMNS 32

// `tally` counts. Comparing vectors gives -1 for true, in integers of the same size.
#if LANES == 1
#define LANES_OF(T) T
#define LOAD_LANES(from) (*(from))
#define STORE_LANES(value, to) (*(to) = (value))
#define ANY(condition) (condition)
#define COUNT(tally, condition) ((tally) += (condition))
typedef int tally;
#else
#define LANES_OF(T) CAT(T, LANES)
#define LOAD_LANES(from) CAT(vload, LANES)(0, from)
#define STORE_LANES(value, to) CAT(vstore, LANES)(value, 0, to)
#define ANY(condition) any(condition)
#define COUNT(tally, condition) ((tally) -= (condition))
#if RANK(REAL) == RANK_double
typedef LANES_OF(long) tally;
#else
typedef LANES_OF(int) tally;
#endif
#endif
#define CONVERT_LANES(T, value) CAT(convert_, LANES_OF(T))(value)
typedef LANES_OF(REAL) lanes;

#define TILE_PARAMETERS                                                                         \
  __global const STORED *restrict a, long a_offset, long a_stride, long a_rows,                 \
      __global const STORED *restrict b, long b_offset, long b_stride, long b_rows, long depth, \
      long piece_depth, __global const int2 *restrict cells, long first_tile

// An operand from a tile's first row and column on.
typedef struct {
  __global const STORED* at;
  long stride;
  int rows;
} Operand;

typedef struct {
  int cell;   // Its place among the cells.
  int piece;  // Of the columns.
  int i, j;   // The first rows of A and B.
  int depth;  // The columns in the piece.
  Operand a, b;
} Tile;

INLINE long operand_step(long stride, bool across, long rows, long columns) {
  return across ? rows * stride + columns : rows + columns * stride;
}

INLINE Tile find_tile(TILE_PARAMETERS) {
  const int tiles_down = CELL / TILE_ROWS;
  const int in_cell = tiles_down * (CELL / TILE_COLS);
  const int number = first_tile + get_group_id(0);
  Tile tile;
  tile.cell = number / in_cell;
  tile.piece = 0;
  if (cells) {
    tile.i = cells[tile.cell].x;
    tile.j = cells[tile.cell].y;
  } else {
    const int down = (a_rows + CELL - 1) / CELL;
    const int across = (b_rows + CELL - 1) / CELL;
    const int in_piece = tile.cell % (down * across);
    const int left = in_piece / (STRIP * down) * STRIP;
    const int width = min(STRIP, across - left);
    tile.piece = tile.cell / (down * across);
    tile.i = (in_piece - left * down) / width * CELL;
    tile.j = (left + (in_piece - left * down) % width) * CELL;
  }
  tile.i += number % tiles_down * TILE_ROWS;
  tile.j += number % in_cell / tiles_down * TILE_COLS;

  const long first = tile.piece * piece_depth;
  tile.depth = min(piece_depth, depth - first);
  tile.a.at = a + a_offset + operand_step(a_stride, A_ACROSS, tile.i, first);
  tile.a.stride = a_stride;
  tile.a.rows = a_rows - tile.i;
  tile.b.at = b + b_offset + operand_step(b_stride, B_ACROSS, tile.j, first);
  tile.b.stride = b_stride;
  tile.b.rows = b_rows - tile.j;
  return tile;
}

#define FIND_TILE                                                                             \
  find_tile(a, a_offset, a_stride, a_rows, b, b_offset, b_stride, b_rows, depth, piece_depth, \
            cells, first_tile)
