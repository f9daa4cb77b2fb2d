// The tiled loop on the double-precision matrix units of NVIDIA cards, through inline PTX. They
// only multiply and add, so the job's State is the sum itself and accumulate() is not called.
//
// STAGES steps are in flight from global to local memory, where an operand keeps its orientation.
// A warp keeps a part as fragments of 16 by 8, and takes 4 WIDTH columns at a time. It loads the
// next columns before it multiplies the present ones, so that it seldom waits at the barrier.
//
// Thread 4g + t of a warp holds rows g and g + 8 and columns 2t and 2t + 1 of a fragment of sums.
// Of the operands it holds those rows of A, row g of B, and every fourth column from t on.
//
// Options  ALIGNED: whether every line of both operands starts on a multiple of 16 bytes.
//          WIDE_MMA: whether the card has the instructions for 16 rows (compute capability 9.0).

#define WARPS_DOWN (TILE_ROWS / PART_ROWS)
#define GROUP (32 * WARPS_DOWN * (TILE_COLS / PART_COLS))
#define DOWN (PART_ROWS / 16)
#define ACROSS (PART_COLS / 8)
#define TURNS (STEP / (4 * WIDTH))
#ifdef LONG_ENDING
#define AT_ONCE 1
#else
#define AT_ONCE ACROSS
#endif
#define FOR_SUMS(across)                                                          \
  UNROLL for (int c = 0; c < (across); ++c) UNROLL for (int r = 0; r < DOWN; ++r) \
      UNROLL for (int e = 0; e < 4; ++e)
#define ROW (tile.i + top + 16 * r + g + e / 2 * 8)
#define COL (tile.j + left + 8 * c + 2 * t + e % 2)

// A line is what is contiguous in memory. The padding spreads a warp's loads over all banks.
#define BYTES (RANK(STORED) == RANK_double ? 8 : 4)
#define LINE(rows, across) ((across) ? STEP : (rows))
#define LINES(rows, across) ((across) ? (rows) : STEP)
#define NEAR_STRIDE(rows, across) (LINE(rows, across) + ((across) ? 4 : 32 / BYTES))
#define NEAR(rows, across, i, k) \
  ((across) ? (i)*NEAR_STRIDE(rows, across) + (k) : (k)*NEAR_STRIDE(rows, across) + (i))
#define NEAR_A (LINES(TILE_ROWS, A_ACROSS) * NEAR_STRIDE(TILE_ROWS, A_ACROSS))
#define STAGE (NEAR_A + LINES(TILE_COLS, B_ACROSS) * NEAR_STRIDE(TILE_COLS, B_ACROSS))

#if ALIGNED
#define COPY "cp.async.cg.shared.global [%0], [%1], 16, %2;"
#define PER_COPY (16 / BYTES)
#elif BYTES == 8
#define COPY "cp.async.ca.shared.global [%0], [%1], 8, %2;"
#define PER_COPY 1
#else
#define COPY "cp.async.ca.shared.global [%0], [%1], 4, %2;"
#define PER_COPY 1
#endif

// Starts copying the next STEP columns. What lies past an edge is not read, and arrives as zeros.
#define FETCH(into, operand, ROWS, ACROSS_)                                                       \
  {                                                                                               \
    const int line = id * PER_COPY / LINE(ROWS, ACROSS_);                                         \
    const int along = id * PER_COPY % LINE(ROWS, ACROSS_);                                        \
    const int at_once = GROUP * PER_COPY / LINE(ROWS, ACROSS_);                                   \
    const int lines_left = ((ACROSS_) ? operand.rows : unfetched) - line;                         \
    const int bytes = clamp(((ACROSS_) ? unfetched : operand.rows) - along, 0, PER_COPY) * BYTES; \
    const uint to = (uint)(size_t)(into + line * NEAR_STRIDE(ROWS, ACROSS_) + along);             \
    __global const STORED* from = operand.at + line * operand.stride + along;                     \
    UNROLL for (int l = 0; l < LINES(ROWS, ACROSS_); l += at_once) {                              \
      if (at_once <= LINES(ROWS, ACROSS_) || line < LINES(ROWS, ACROSS_)) {                       \
        asm volatile(COPY::"r"(to + l * NEAR_STRIDE(ROWS, ACROSS_) * BYTES), "l"(from),           \
                     "r"(l < lines_left ? bytes : 0)                                              \
                     : "memory");                                                                 \
      }                                                                                           \
      from += at_once * operand.stride;                                                           \
    }                                                                                             \
    operand.at += operand_step(operand.stride, ACROSS_, 0, STEP);                                 \
  }

#define FETCH_STAGE(stage)                                            \
  if (unfetched > 0) {                                                \
    FETCH(near + (stage)*STAGE, tile.a, TILE_ROWS, A_ACROSS)          \
    FETCH(near + (stage)*STAGE + NEAR_A, tile.b, TILE_COLS, B_ACROSS) \
    unfetched -= STEP;                                                \
  }                                                                   \
  asm volatile("cp.async.commit_group;")

#define AWAIT_STAGE                                                     \
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

typedef struct {
  STORED a[DOWN][2 * WIDTH];
  STORED b[ACROSS][WIDTH];
} Fragments;

// `a` and `b` point to this thread's first elements in a stage.
INLINE void load_fragments(Fragments* into, __local const STORED* a, __local const STORED* b,
                           int k) {
  UNROLL for (int w = 0; w < WIDTH; ++w) {
    UNROLL for (int r = 0; r < 2 * DOWN; ++r) {
      into->a[r / 2][2 * w + r % 2] = a[NEAR(TILE_ROWS, A_ACROSS, 8 * r, k + 4 * w)];
    }
    UNROLL for (int c = 0; c < ACROSS; ++c) {
      into->b[c][w] = b[NEAR(TILE_COLS, B_ACROSS, 8 * c, k + 4 * w)];
    }
  }
}

INLINE void multiply_add(double* c, const STORED* a, const STORED* b) {
#if WIDE_MMA && WIDTH == 1
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"((double)a[0]), "d"((double)a[1]), "d"((double)b[0]));
#elif WIDE_MMA && WIDTH == 2
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},"
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"((double)a[0]), "d"((double)a[1]), "d"((double)a[2]), "d"((double)a[3]),
        "d"((double)b[0]), "d"((double)b[1]));
#else
  UNROLL for (int q = 0; q < 2 * WIDTH; ++q) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
                 : "+d"(c[q % 2 * 2]), "+d"(c[q % 2 * 2 + 1])
                 : "d"((double)a[q]), "d"((double)b[q / 2]));
  }
#endif
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       TILE_PARAMETERS) {
  __local STORED near[STAGES * STAGE] __attribute__((aligned(16)));
  Tile tile = FIND_TILE;
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j, TILE_ROWS)) return;

  const int id = get_local_id(0);
  const int g = id % 32 / 4;
  const int t = id % 4;
  const int top = id / 32 % WARPS_DOWN * PART_ROWS;
  const int left = id / 32 / WARPS_DOWN * PART_COLS;
  __local const STORED* my_a = near + NEAR(TILE_ROWS, A_ACROSS, top + g, t);
  __local const STORED* my_b = near + NEAR_A + NEAR(TILE_COLS, B_ACROSS, left + g, t);

  double sums[DOWN][ACROSS][4];
  FOR_SUMS(ACROSS) sums[r][c][e] = 0;

  int unfetched = tile.depth;
#pragma nounroll
  for (int stage = 0; stage < STAGES - 1; ++stage) {
    FETCH_STAGE(stage);
  }
  AWAIT_STAGE;
  Fragments fragments[2];
  load_fragments(fragments, my_a, my_b, 0);

  int stage = 0;
  int free_stage = STAGES - 1;
#pragma nounroll
  for (int done = 0; done < tile.depth; done += STEP) {
    UNROLL for (int turn = 0; turn < TURNS; ++turn) {
      if (turn == TURNS - 1) {
        AWAIT_STAGE;
        free_stage = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
      }
      load_fragments(fragments + (turn + 1) % 2, my_a + stage * STAGE, my_b + stage * STAGE,
                     (turn + 1) % TURNS * 4 * WIDTH);
      UNROLL for (int r = 0; r < DOWN; ++r) {
        UNROLL for (int c = 0; c < ACROSS; ++c) {
          multiply_add(sums[r][c], fragments[turn % 2].a[r], fragments[turn % 2].b[c]);
        }
        if (turn == 0 && r == 0) {
          FETCH_STAGE(free_stage);
        }
      }
    }
  }

  // Registers cannot be indexed, so the sums that remain move to the front.
#pragma nounroll
  for (int first = 0; first < ACROSS; first += AT_ONCE) {
    FOR_SUMS(AT_ONCE) sums[r][c][e] = complete(&job, sums[r][c][e], ROW, COL + 8 * first);
    FOR_SUMS(AT_ONCE) store(&job, sums[r][c][e], ROW, COL + 8 * first);
    FOR_SUMS(ACROSS - AT_ONCE) sums[r][c][e] = sums[r][c + AT_ONCE][e];
  }
}
