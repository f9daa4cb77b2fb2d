// The tiled loop: for each row i of A and row j of B, run through their columns in order.
//
// A program is this file, then a job that says what to do with a pair, then one of forms/.
// The job defines
//
//   JOB_PARAMETERS, Job, READ_JOB   its kernel parameters, and an initialiser from them
//   State                           what is kept for a pair
//   bool  wanted(job, i, j)         whether the tile that starts at (i, j) has anything to do
//   State begin(job, i, j)
//   void  accumulate(job, &state, a, b)
//   void  fold(&state)              after every FOLD_COLUMNS columns
//   lanes complete(job, state, i, j)
//   void  store(job, value, i, j)   after all of a work-item's calls to complete(), so that the
//                                   loads in those need not wait for stores
//
// Each call serves LANES consecutive rows of A, starting at i. Rows run up to a whole cell, so the
// job must ignore those past its edges.
//
// Layout   A and B are panels of PANEL rows: element (i, k) is at
//          (i / PANEL * padded_depth + k) * PANEL + i % PANEL, with zeros past the edges.
// Launch   1-D, a group for each tile of each cell in `cells`, from `first_tile` on.
// Options  REAL: the type that is worked in. LANES: 1, or the length of a vector.
//          TILE_ROWS, TILE_COLS, PART_ROWS, PART_COLS, STEP, STAGES, WIDTH: see tuning.csv.

#define CELL 128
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

#define TILE_PARAMETERS                                                                  \
  __global const REAL *restrict a, __global const REAL *restrict b, long depth_argument, \
      long padded_depth, __global const int2 *restrict cells, long first_tile

typedef struct {
  int cell;  // Its place in `cells`.
  int i, j;  // The first rows of A and B.
} Tile;

INLINE Tile find_tile(__global const int2* cells, long first_tile) {
  const int down = CELL / TILE_ROWS;
  const int in_cell = down * (CELL / TILE_COLS);
  const int number = first_tile + get_group_id(0);
  const int2 corner = cells[number / in_cell];
  const Tile tile = {number / in_cell, corner.x + number % down * TILE_ROWS,
                     corner.y + number % in_cell / down * TILE_COLS};
  return tile;
}

INLINE __global const REAL* panel_row(__global const REAL* panels, int row, long padded_depth) {
  return panels + row / PANEL * padded_depth * PANEL + row % PANEL;
}
