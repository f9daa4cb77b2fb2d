// The tiled loop for any device. A group brings STEP columns of its tile into local memory, while
// the next are on their way from global memory. Each work-item keeps a part in registers.
//
// A part's rows are runs of WIDTH, interleaved with those of its neighbours, so that neighbours
// read adjacent words of local memory and write adjacent results.

#define DOWN (TILE_ROWS / PART_ROWS)
#define GROUP (DOWN * (TILE_COLS / PART_COLS))
#define SHARE(rows) ((STEP * (rows) + GROUP - 1) / GROUP)
#define PART_ROW(r) ((r) / WIDTH * WIDTH * DOWN + id % DOWN * WIDTH + (r) % WIDTH)
#define PART_COL(c) (id / DOWN * PART_COLS + (c))

// This work-item's elements among STEP columns of `rows` rows.
#define FOR_SHARE(rows) \
  UNROLL for (int s = 0, e = id; s < SHARE(rows); ++s, e += GROUP) if (STEP * rows % GROUP == 0 || e < STEP * rows)
#define FETCH(into, from, rows) FOR_SHARE(rows) into[s] = from[e / rows * PANEL + e % rows]

#define ACCUMULATE_COLUMN(k)                                                              \
  UNROLL for (int r = 0; r < PART_ROWS; ++r) {                                            \
    UNROLL for (int c = 0; c < PART_COLS; ++c) {                                          \
      accumulate(&job, &states[r][c], near_a[(k)*TILE_ROWS + PART_ROW(r)],                \
                 near_b[(k)*TILE_COLS + PART_COL(c)]);                                    \
    }                                                                                     \
  }

#define FOR_PART \
  UNROLL for (int c = 0; c < PART_COLS; ++c) UNROLL for (int r = 0; r < PART_ROWS; ++r)

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       TILE_PARAMETERS) {
  __local REAL near_a[STEP * TILE_ROWS] __attribute__((aligned(16)));
  __local REAL near_b[STEP * TILE_COLS] __attribute__((aligned(16)));
  const Tile tile = find_tile(cells, first_tile);
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j)) return;

  const int id = get_local_id(0);
  const int depth = depth_argument;
  a = panel_row(a, tile.i, padded_depth);
  b = panel_row(b, tile.j, padded_depth);

  State states[PART_ROWS][PART_COLS];
  FOR_PART states[r][c] = begin(&job, tile.i + PART_ROW(r), tile.j + PART_COL(c));

  REAL next_a[SHARE(TILE_ROWS)], next_b[SHARE(TILE_COLS)];
  FETCH(next_a, a, TILE_ROWS);
  FETCH(next_b, b, TILE_COLS);
  for (int done = 0; done < depth; done += STEP) {
    FOR_SHARE(TILE_ROWS) near_a[e] = next_a[s];
    FOR_SHARE(TILE_COLS) near_b[e] = next_b[s];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (done + STEP < depth) {
      a += STEP * PANEL;
      b += STEP * PANEL;
      FETCH(next_a, a, TILE_ROWS);
      FETCH(next_b, b, TILE_COLS);
    }
    const int columns = min(STEP, depth - done);
#pragma unroll STAGES
    for (int k = 0; k < columns; ++k) ACCUMULATE_COLUMN(k)
    if ((done + STEP) % FOLD_COLUMNS == 0) FOR_PART fold(&states[r][c]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  REAL values[PART_ROWS][PART_COLS];
  FOR_PART values[r][c] = complete(&job, states[r][c], tile.i + PART_ROW(r), tile.j + PART_COL(c));
  FOR_PART store(&job, values[r][c], tile.i + PART_ROW(r), tile.j + PART_COL(c));
}
