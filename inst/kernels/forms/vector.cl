// The tiled loop for CPU devices. A group is one work-item, which goes through its tile part by
// part and keeps each in vector registers. A panel is one vector wide, so that it is read in the
// order in which it lies in memory.

#define VECTORS (PART_ROWS / LANES)
#define FOR_PART \
  UNROLL for (int c = 0; c < PART_COLS; ++c) UNROLL for (int v = 0; v < VECTORS; ++v)

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                   TILE_PARAMETERS) {
  const Tile tile = find_tile(cells, first_tile);
  const Job job = READ_JOB;
  const int depth = depth_argument;
  const long panel = padded_depth * PANEL;

  for (int j = tile.j; j < tile.j + TILE_COLS; j += PART_COLS) {
    for (int i = tile.i; i < tile.i + TILE_ROWS; i += PART_ROWS) {
      if (!wanted(&job, i, j)) continue;
      __global const REAL* rows = panel_row(a, i, padded_depth);
      __global const REAL* cols = panel_row(b, j, padded_depth);

      State states[VECTORS][PART_COLS];
      FOR_PART states[v][c] = begin(&job, i + v * LANES, j + c);
      for (int done = 0; done < depth; done += FOLD_COLUMNS) {
        const int end = min(done + FOLD_COLUMNS, depth);
        for (int k = done; k < end; ++k, rows += PANEL, cols += PANEL) {
          FOR_PART accumulate(&job, &states[v][c], *(__global const lanes*)(rows + v * panel),
                              (lanes)cols[c / PANEL * panel + c % PANEL]);
        }
        FOR_PART fold(&states[v][c]);
      }

      // Through memory and without unrolling, which keeps the build short.
      State ends[PART_COLS * VECTORS];
      FOR_PART ends[c * VECTORS + v] = states[v][c];
#pragma nounroll
      for (int e = 0; e < PART_COLS * VECTORS; ++e) {
        const int row = i + e % VECTORS * LANES;
        store(&job, complete(&job, ends[e], row, j + e / VECTORS), row, j + e / VECTORS);
      }
    }
  }
}
