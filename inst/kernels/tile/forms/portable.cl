// The tiled loop for any device: local-memory tiling with register blocking. A group brings STEP
// columns of its tile into local memory, while it prefetches the next from global memory. Each
// work-item keeps a micro-tile in registers.
//
// A micro-tile's rows are runs of WIDTH, interleaved with those of its neighbours, so that
// neighbours read adjacent words of local memory and write adjacent results.

#define DOWN (TILE_ROWS / MICRO_ROWS)
#define GROUP (DOWN * (TILE_COLS / MICRO_COLS))
#define MICRO_ROW(r) ((r) / WIDTH * WIDTH * DOWN + id % DOWN * WIDTH + (r) % WIDTH)
#define MICRO_COL(c) (id / DOWN * MICRO_COLS + (c))
#define FOR_MICRO_TILE \
  UNROLL for (int c = 0; c < MICRO_COLS; ++c) UNROLL for (int r = 0; r < MICRO_ROWS; ++r)

// In local memory the rows are adjacent. Padding spreads a transposing write over the banks.
#define LOCAL_LD(rows) ((rows) + 16 / (int)sizeof(MULTIPLIED))

// The sums of rows meet where A was.
#if defined(SUMS_ROWS) && GROUP / DOWN > STEP
#define LOCAL_A_LINES (GROUP / DOWN)
#else
#define LOCAL_A_LINES STEP
#endif

// A work-item's share of STEP columns: its s-th element is the e-th in the order of memory.
#define SHARE(rows) ((STEP * (rows) + GROUP - 1) / GROUP)
#define FOR_SHARE(rows)                                         \
  UNROLL for (uint s = 0, e = get_local_id(0); s < SHARE(rows); \
              ++s, e += GROUP) if (STEP * (rows) % GROUP == 0 || e < STEP * (rows))
#define SHARE_ROW(rows, transposed) (int)((transposed) ? e / STEP : e % (rows))
#define SHARE_COLUMN(rows, transposed) (int)((transposed) ? e % STEP : e / (rows))

#define FETCH(next, operand, ROWS, TRANSPOSED, columns_left)                         \
  FOR_SHARE(ROWS) {                                                                  \
    const int row = SHARE_ROW(ROWS, TRANSPOSED);                                     \
    const int k = SHARE_COLUMN(ROWS, TRANSPOSED);                                    \
    const bool inside = row < operand.rows && k < (columns_left);                    \
    next[s] = inside ? operand.at[operand_step(operand.ld, TRANSPOSED, row, k)] : 0; \
  }                                                                                  \
  operand.at += operand_step(operand.ld, TRANSPOSED, 0, STEP)

#define STORE_LOCAL(local_tile, next, ROWS, TRANSPOSED)                                       \
  FOR_SHARE(ROWS)                                                                             \
  local_tile[SHARE_COLUMN(ROWS, TRANSPOSED) * LOCAL_LD(ROWS) + SHARE_ROW(ROWS, TRANSPOSED)] = \
      next[s]

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       TILE_PARAMETERS) {
  __local MULTIPLIED local_a[LOCAL_A_LINES * LOCAL_LD(TILE_ROWS)] __attribute__((aligned(16)));
  __local MULTIPLIED local_b[STEP * LOCAL_LD(TILE_COLS)] __attribute__((aligned(16)));
  Tile tile = FIND_TILE;
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j, TILE_ROWS)) return;

  const int id = get_local_id(0);
  State states[MICRO_ROWS][MICRO_COLS];
  FOR_MICRO_TILE states[r][c] = begin(&job, tile.i + MICRO_ROW(r), tile.j + MICRO_COL(c));

  STORED next_a[SHARE(TILE_ROWS)], next_b[SHARE(TILE_COLS)];
  FETCH(next_a, tile.a, TILE_ROWS, TRANS_A, tile.depth);
  FETCH(next_b, tile.b, TILE_COLS, TRANS_B, tile.depth);
  for (int done = 0; done < tile.depth; done += STEP) {
    STORE_LOCAL(local_a, next_a, TILE_ROWS, TRANS_A);
    STORE_LOCAL(local_b, next_b, TILE_COLS, TRANS_B);
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH(next_a, tile.a, TILE_ROWS, TRANS_A, tile.depth - done - STEP);
    FETCH(next_b, tile.b, TILE_COLS, TRANS_B, tile.depth - done - STEP);
    const int columns = min(STEP, tile.depth - done);
#pragma unroll STAGES
    for (int k = 0; k < columns; ++k) {
      FOR_MICRO_TILE accumulate(&job, &states[r][c],
                                local_a[k * LOCAL_LD(TILE_ROWS) + MICRO_ROW(r)],
                                local_b[k * LOCAL_LD(TILE_COLS) + MICRO_COL(c)]);
    }
    if ((done + STEP) % FOLD_COLUMNS == 0) FOR_MICRO_TILE fold(&states[r][c]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#ifdef SUMS_ROWS
  ACCUMULATED row_sums[MICRO_ROWS] = {0};
  FOR_MICRO_TILE row_sums[r] =
      add_to_row(&job, row_sums[r], states[r][c], tile.i + MICRO_ROW(r), tile.j + MICRO_COL(c));
  UNROLL for (int r = 0; r < MICRO_ROWS; ++r) local_a[id / DOWN * TILE_ROWS + MICRO_ROW(r)] =
      row_sums[r];
  ADD_UP_SHARES(local_a, GROUP / DOWN)
#else
  FOR_MICRO_TILE states[r][c] =
      WITH_EARLIER(&job, states[r][c], tile.i + MICRO_ROW(r), tile.j + MICRO_COL(c));
  ACCUMULATED values[MICRO_ROWS][MICRO_COLS];
  FOR_MICRO_TILE values[r][c] =
      epilogue_value(&job, states[r][c], tile.i + MICRO_ROW(r), tile.j + MICRO_COL(c));
  FOR_MICRO_TILE epilogue_store(&job, values[r][c], tile.i + MICRO_ROW(r), tile.j + MICRO_COL(c));
#endif
}
