// The tiled loop on the double-precision matrix units of NVIDIA cards, through inline PTX. They
// only multiply and add, so the job's State is the sum itself and accumulate() is not called.
//
// A warp keeps a part, as fragments of 16 by 8. Thread 4g + t of the warp holds rows g and g + 8
// and columns 2t and 2t + 1 of a fragment. With WIDTH 2 those two rows stand for rows 2g and
// 2g + 1, so that one load fetches both. STAGES steps are in flight from global to local memory.
//
// Options  WIDE_MMA: whether the card has the 16 x 8 x 8 instruction (compute capability 9.0).

#define WARPS_DOWN (TILE_ROWS / PART_ROWS)
#define GROUP (32 * WARPS_DOWN * (TILE_COLS / PART_COLS))
#define DOWN (PART_ROWS / 16)
#define ACROSS (PART_COLS / 8)

// The padding of 4 spreads the four columns that a warp reads over all banks.
#define STRIDE_A (TILE_ROWS + 4)
#define STRIDE_B (TILE_COLS + 4)
#define STAGE (STEP * (STRIDE_A + STRIDE_B))

#define FRAGMENT_ROW(second) (WIDTH == 2 ? 2 * g + (second) : g + 8 * (second))
#define FOR_PART                           \
  UNROLL for (int c = 0; c < ACROSS; ++c)  \
  UNROLL for (int r = 0; r < DOWN; ++r)    \
  UNROLL for (int e = 0; e < 4; ++e)
#define ROW (tile.i + top + 16 * r + FRAGMENT_ROW(e / 2))
#define COL (tile.j + left + 8 * c + 2 * t + e % 2)

// Starts copying STEP columns of `rows` rows, two elements at a time.
INLINE void fetch(__local double* into, __global const double* from, int rows) {
  const int first = 2 * get_local_id(0);
  into += first / rows * (rows + 4) + first % rows;
  from += first / rows * PANEL + first % rows;
  UNROLL for (int k = 0; k < STEP; k += 2 * GROUP / rows) {
    if (2 * GROUP / rows <= STEP || first / rows < STEP) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)(into + k * (rows + 4))),
                   "l"(from + k * PANEL)
                   : "memory");
    }
  }
}

INLINE void multiply_add(double* c, const double* a, const double* b) {
#if WIDE_MMA
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},"
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  UNROLL for (int q = 0; q < 4; ++q) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
                 : "+d"(c[q % 2 * 2]), "+d"(c[q % 2 * 2 + 1])
                 : "d"(a[q]), "d"(b[q / 2]));
  }
#endif
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       TILE_PARAMETERS) {
  __local double near[STAGES * STAGE] __attribute__((aligned(16)));
  const Tile tile = find_tile(cells, first_tile);
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j)) return;

  const int id = get_local_id(0);
  const int g = id % 32 / 4;
  const int t = id % 4;
  const int top = id / 32 % WARPS_DOWN * PART_ROWS;
  const int left = id / 32 / WARPS_DOWN * PART_COLS;
  const int steps = (int)padded_depth / STEP;
  a = panel_row(a, tile.i, padded_depth);
  b = panel_row(b, tile.j, padded_depth);

  double sums[DOWN][ACROSS][4];
  FOR_PART sums[r][c][e] = 0;

  for (int step = 1 - STAGES; step < steps; ++step) {
    if (step >= 0) {
      asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    const int ahead = step + STAGES - 1;
    if (ahead < steps) {
      __local double* stage = near + ahead % STAGES * STAGE;
      fetch(stage, a + ahead * (STEP * PANEL), TILE_ROWS);
      fetch(stage + STEP * STRIDE_A, b + ahead * (STEP * PANEL), TILE_COLS);
    }
    asm volatile("cp.async.commit_group;");
    if (step < 0) continue;

    __local const double* stage = near + step % STAGES * STAGE;
    UNROLL for (int k = 0; k < STEP; k += 8) {
      __local const double* rows = stage + (k + t) * STRIDE_A + top;
      __local const double* cols = stage + STEP * STRIDE_A + (k + t) * STRIDE_B + left + g;
      double from_b[ACROSS][2];
      UNROLL for (int c = 0; c < ACROSS; ++c) {
        from_b[c][0] = cols[8 * c];
        from_b[c][1] = cols[8 * c + 4 * STRIDE_B];
      }
      UNROLL for (int r = 0; r < DOWN; ++r) {
        double from_a[4];
        UNROLL for (int q = 0; q < 4; ++q) {
          from_a[q] = rows[16 * r + FRAGMENT_ROW(q % 2) + q / 2 * 4 * STRIDE_A];
        }
        UNROLL for (int c = 0; c < ACROSS; ++c) multiply_add(sums[r][c], from_a, from_b[c]);
      }
    }
  }

  FOR_PART sums[r][c][e] = complete(&job, sums[r][c][e], ROW, COL);
  FOR_PART store(&job, sums[r][c][e], ROW, COL);
}
