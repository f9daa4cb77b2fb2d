// The tiled loop for CPU devices, after Goto's gemm. A group is one work-item. It packs STEP
// columns of its tile into the cache, each micro-tile's rows side by side, and then runs through
// the micro-tiles in vector registers.

#define VECTORS (MICRO_ROWS / LANES)
#define DOWN (TILE_ROWS / MICRO_ROWS)
#define ACROSS (TILE_COLS / MICRO_COLS)
#define FOR_MICRO_TILE \
  UNROLL for (int c = 0; c < MICRO_COLS; ++c) UNROLL for (int v = 0; v < VECTORS; ++v)

// Element (i, k) goes to local_tile[(i / micro * STEP + k) * micro + i % micro]. Rows are copied up
// to a whole micro-tile, as zeros past the edge.
INLINE void pack_tile(MULTIPLIED* local_tile, Operand from, int tile_rows, int micro,
                      bool transposed, int first, int columns) {
  const int rows = min(tile_rows, from.rows);
  const int whole = rows / micro * micro;
  __global const STORED* at = from.at + operand_step(from.ld, transposed, 0, first);
  if (transposed) {
    for (int top = 0; top < whole; top += micro) {
      for (int k = 0; k < columns; ++k) {
        UNROLL for (int r = 0; r < micro; ++r) {
          local_tile[top * STEP + k * micro + r] = at[(top + r) * from.ld + k];
        }
      }
    }
  } else {
    for (int k = 0; k < columns; ++k) {
#pragma nounroll
      for (int top = 0; top < whole; top += micro) {
        UNROLL for (int r = 0; r < micro; ++r) {
          local_tile[top * STEP + k * micro + r] = at[top + r + k * from.ld];
        }
      }
    }
  }
#pragma nounroll
  for (int e = 0; whole < rows && e < columns * micro; ++e) {
    const int row = whole + e % micro;
    local_tile[whole * STEP + e] =
        row < rows ? at[operand_step(from.ld, transposed, row, e / micro)] : 0;
  }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                   TILE_PARAMETERS) {
  const Tile tile = FIND_TILE;
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j, TILE_ROWS)) return;

  MULTIPLIED local_a[TILE_ROWS * STEP] __attribute__((aligned(64)));
  MULTIPLIED local_b[TILE_COLS * STEP] __attribute__((aligned(64)));
  State kept[DOWN * ACROSS][MICRO_COLS * VECTORS];
#ifdef SUMS_ROWS
  lanes row_sums[TILE_ROWS / LANES] = {0};
#endif
  int done = 0;
  do {
    const int columns = min(STEP, tile.depth - done);
    pack_tile(local_a, tile.a, TILE_ROWS, MICRO_ROWS, TRANS_A, done, columns);
    pack_tile(local_b, tile.b, TILE_COLS, MICRO_COLS, TRANS_B, done, columns);

    for (int micro = 0; micro < DOWN * ACROSS; ++micro) {
      const int i = tile.i + micro % DOWN * MICRO_ROWS;
      const int j = tile.j + micro / DOWN * MICRO_COLS;
      if (!wanted(&job, i, j, MICRO_ROWS)) continue;
      const MULTIPLIED* rows = local_a + micro % DOWN * (MICRO_ROWS * STEP);
      const MULTIPLIED* cols = local_b + micro / DOWN * (MICRO_COLS * STEP);

      State states[VECTORS][MICRO_COLS];
      if (done == 0) {
        FOR_MICRO_TILE states[v][c] = begin(&job, i + v * LANES, j + c);
      } else {
        FOR_MICRO_TILE states[v][c] = kept[micro][c * VECTORS + v];
      }
      for (int k = 0; k < columns; ++k, rows += MICRO_ROWS, cols += MICRO_COLS) {
        FOR_MICRO_TILE accumulate(&job, &states[v][c],
                                  CONVERT_LANES(ACCUMULATED, LOAD_LANES(rows + v * LANES)),
                                  (lanes)cols[c]);
        if ((done + k + 1) % FOLD_COLUMNS == 0) FOR_MICRO_TILE fold(&states[v][c]);
      }
      FOR_MICRO_TILE kept[micro][c * VECTORS + v] = states[v][c];
      if (done + STEP < tile.depth) continue;

        // From memory and without unrolling, which keeps the build short.
#pragma nounroll
      for (int e = 0; e < MICRO_COLS * VECTORS; ++e) {
        const int row = i + e % VECTORS * LANES, col = j + e / VECTORS;
        const State state = WITH_EARLIER(&job, kept[micro][e], row, col);
#ifdef SUMS_ROWS
        lanes* sum = row_sums + (row - tile.i) / LANES;
        *sum = add_to_row(&job, *sum, state, row, col);
#else
        epilogue_store(&job, epilogue_value(&job, state, row, col), row, col);
#endif
      }
    }
    done += STEP;
  } while (done < tile.depth);
#ifdef SUMS_ROWS
  for (int v = 0; v < TILE_ROWS / LANES; ++v)
    store_row_sum(&job, row_sums[v], tile.i + v * LANES, tile.j);
#endif
}
