// The tiled loop for CPU devices. A group is one work-item. It copies STEP columns of its tile
// into the cache, each part's rows side by side, and then runs through them part by part in
// vector registers.

#define VECTORS (PART_ROWS / LANES)
#define DOWN (TILE_ROWS / PART_ROWS)
#define ACROSS (TILE_COLS / PART_COLS)
#define FOR_PART UNROLL for (int c = 0; c < PART_COLS; ++c) UNROLL for (int v = 0; v < VECTORS; ++v)

// Element (i, k) goes to near[(i / part * STEP + k) * part + i % part]. Rows are copied up to a
// whole part, as zeros past the edge.
INLINE void bring_near(REAL* near, Operand from, int tile_rows, int part, bool across, int first,
                       int columns) {
  const int rows = min(tile_rows, from.rows);
  const int whole = rows / part * part;
  __global const STORED* at = from.at + operand_step(from.stride, across, 0, first);
  if (across) {
    for (int top = 0; top < whole; top += part) {
      for (int k = 0; k < columns; ++k) {
        UNROLL for (int r = 0; r < part; ++r) {
          near[top * STEP + k * part + r] = at[(top + r) * from.stride + k];
        }
      }
    }
  } else {
    for (int k = 0; k < columns; ++k) {
#pragma nounroll
      for (int top = 0; top < whole; top += part) {
        UNROLL for (int r = 0; r < part; ++r) {
          near[top * STEP + k * part + r] = at[top + r + k * from.stride];
        }
      }
    }
  }
#pragma nounroll
  for (int e = 0; whole < rows && e < columns * part; ++e) {
    const int row = whole + e % part;
    near[whole * STEP + e] = row < rows ? at[operand_step(from.stride, across, row, e / part)] : 0;
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                   TILE_PARAMETERS) {
  const Tile tile = FIND_TILE;
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j, TILE_ROWS)) return;

  REAL near_a[TILE_ROWS * STEP] __attribute__((aligned(64)));
  REAL near_b[TILE_COLS * STEP] __attribute__((aligned(64)));
  State kept[DOWN * ACROSS][PART_COLS * VECTORS];
  int done = 0;
  do {
    const int columns = min(STEP, tile.depth - done);
    bring_near(near_a, tile.a, TILE_ROWS, PART_ROWS, A_ACROSS, done, columns);
    bring_near(near_b, tile.b, TILE_COLS, PART_COLS, B_ACROSS, done, columns);

    for (int part = 0; part < DOWN * ACROSS; ++part) {
      const int i = tile.i + part % DOWN * PART_ROWS;
      const int j = tile.j + part / DOWN * PART_COLS;
      if (!wanted(&job, i, j, PART_ROWS)) continue;
      const REAL* rows = near_a + part % DOWN * (PART_ROWS * STEP);
      const REAL* cols = near_b + part / DOWN * (PART_COLS * STEP);

      State states[VECTORS][PART_COLS];
      if (done == 0) {
        FOR_PART states[v][c] = begin(&job, i + v * LANES, j + c);
      } else {
        FOR_PART states[v][c] = kept[part][c * VECTORS + v];
      }
      for (int k = 0; k < columns; ++k, rows += PART_ROWS, cols += PART_COLS) {
        FOR_PART accumulate(&job, &states[v][c], LOAD_LANES(rows + v * LANES), (lanes)cols[c]);
        if ((done + k + 1) % FOLD_COLUMNS == 0) FOR_PART fold(&states[v][c]);
      }
      FOR_PART kept[part][c * VECTORS + v] = states[v][c];
      if (done + STEP < tile.depth) continue;

        // From memory and without unrolling, which keeps the build short.
#pragma nounroll
      for (int e = 0; e < PART_COLS * VECTORS; ++e) {
        const int row = i + e % VECTORS * LANES;
        store(&job, complete(&job, kept[part][e], row, j + e / VECTORS), row, j + e / VECTORS);
      }
    }
    done += STEP;
  } while (done < tile.depth);
}
