// The tiled loop for any device. A group brings STEP columns of its tile into local memory, while
// the next are on their way from global memory. Each work-item keeps a part in registers.
//
// A part's rows are runs of WIDTH, interleaved with those of its neighbours, so that neighbours
// read adjacent words of local memory and write adjacent results.

#define DOWN (TILE_ROWS / PART_ROWS)
#define GROUP (DOWN * (TILE_COLS / PART_COLS))
#define PART_ROW(r) ((r) / WIDTH * WIDTH * DOWN + id % DOWN * WIDTH + (r) % WIDTH)
#define PART_COL(c) (id / DOWN * PART_COLS + (c))
#define FOR_PART \
  UNROLL for (int c = 0; c < PART_COLS; ++c) UNROLL for (int r = 0; r < PART_ROWS; ++r)

// In local memory the rows are adjacent. Padding spreads a transposing write over the banks.
#define NEAR_STRIDE(rows) ((rows) + 16 / (int)sizeof(REAL))

// A work-item's share of STEP columns: its s-th element is the e-th in the order of memory.
#define SHARE(rows) ((STEP * (rows) + GROUP - 1) / GROUP)
#define FOR_SHARE(rows)                                         \
  UNROLL for (uint s = 0, e = get_local_id(0); s < SHARE(rows); \
              ++s, e += GROUP) if (STEP * (rows) % GROUP == 0 || e < STEP * (rows))
#define SHARE_ROW(rows, across) (int)((across) ? e / STEP : e % (rows))
#define SHARE_COLUMN(rows, across) (int)((across) ? e % STEP : e / (rows))

#define FETCH(next, operand, ROWS, ACROSS, columns_left)                             \
  FOR_SHARE(ROWS) {                                                                  \
    const int row = SHARE_ROW(ROWS, ACROSS);                                         \
    const int k = SHARE_COLUMN(ROWS, ACROSS);                                        \
    const bool inside = row < operand.rows && k < (columns_left);                    \
    next[s] = inside ? operand.at[operand_step(operand.stride, ACROSS, row, k)] : 0; \
  }                                                                                  \
  operand.at += operand_step(operand.stride, ACROSS, 0, STEP)

#define KEEP(near, next, ROWS, ACROSS) \
  FOR_SHARE(ROWS)                      \
  near[SHARE_COLUMN(ROWS, ACROSS) * NEAR_STRIDE(ROWS) + SHARE_ROW(ROWS, ACROSS)] = next[s]

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       TILE_PARAMETERS) {
  __local REAL near_a[STEP * NEAR_STRIDE(TILE_ROWS)] __attribute__((aligned(16)));
  __local REAL near_b[STEP * NEAR_STRIDE(TILE_COLS)] __attribute__((aligned(16)));
  Tile tile = FIND_TILE;
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j, TILE_ROWS)) return;

  const int id = get_local_id(0);
  State states[PART_ROWS][PART_COLS];
  FOR_PART states[r][c] = begin(&job, tile.i + PART_ROW(r), tile.j + PART_COL(c));

  STORED next_a[SHARE(TILE_ROWS)], next_b[SHARE(TILE_COLS)];
  FETCH(next_a, tile.a, TILE_ROWS, A_ACROSS, tile.depth);
  FETCH(next_b, tile.b, TILE_COLS, B_ACROSS, tile.depth);
  for (int done = 0; done < tile.depth; done += STEP) {
    KEEP(near_a, next_a, TILE_ROWS, A_ACROSS);
    KEEP(near_b, next_b, TILE_COLS, B_ACROSS);
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH(next_a, tile.a, TILE_ROWS, A_ACROSS, tile.depth - done - STEP);
    FETCH(next_b, tile.b, TILE_COLS, B_ACROSS, tile.depth - done - STEP);
    const int columns = min(STEP, tile.depth - done);
#pragma unroll STAGES
    for (int k = 0; k < columns; ++k) {
      FOR_PART accumulate(&job, &states[r][c], near_a[k * NEAR_STRIDE(TILE_ROWS) + PART_ROW(r)],
                          near_b[k * NEAR_STRIDE(TILE_COLS) + PART_COL(c)]);
    }
    if ((done + STEP) % FOLD_COLUMNS == 0) FOR_PART fold(&states[r][c]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  REAL values[PART_ROWS][PART_COLS];
  FOR_PART values[r][c] = complete(&job, states[r][c], tile.i + PART_ROW(r), tile.j + PART_COL(c));
  FOR_PART store(&job, values[r][c], tile.i + PART_ROW(r), tile.j + PART_COL(c));
}
