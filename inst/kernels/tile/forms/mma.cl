// The tiled loop on the fp64 tensor cores of NVIDIA cards: mma.sync and cp.async, through inline
// PTX. They only multiply and add, so the job's State is the sum itself and accumulate() is not
// called.
//
// A multistage pipeline keeps STAGES steps in flight from global to local memory, where an operand
// keeps its orientation and its STORED type. A warp keeps its micro-tile as fragments of 16 by 8,
// and takes 4 WIDTH columns in one instruction. It loads the next fragments before it multiplies
// the present ones (double buffering), so that it seldom waits at the barrier.
//
// Thread 4g + t of a warp holds rows g and g + 8 and columns 2t and 2t + 1 of a fragment of sums.
// Of the operands it holds those rows of A, row g of B, and every fourth column from t on.
//
// Options  ALIGNED: whether every line of both operands starts on a multiple of 16 bytes.
//          COMPUTE_CAPABILITY: the card's, times 10. The instructions for 16 rows need 9.0.

#if RANK(MULTIPLIED) != RANK_double || RANK(ACCUMULATED) != RANK_double
#error "These instructions multiply and accumulate in double."
#endif

#define WARPS_DOWN (TILE_ROWS / MICRO_ROWS)
#define GROUP (32 * WARPS_DOWN * (TILE_COLS / MICRO_COLS))
#define DOWN (MICRO_ROWS / 16)
#define ACROSS (MICRO_COLS / 8)
#define SUBSTEPS (STEP / (4 * WIDTH))
#ifdef LONG_EPILOGUE
#define AT_ONCE 1
#else
#define AT_ONCE ACROSS
#endif
#define FOR_SUMS(count)                                                          \
  UNROLL for (int c = 0; c < (count); ++c) UNROLL for (int r = 0; r < DOWN; ++r) \
      UNROLL for (int e = 0; e < 4; ++e)
#define ROW (tile.i + top + 16 * r + g + e / 2 * 8)
#define COL (tile.j + left + 8 * c + 2 * t + e % 2)

// A line is what is contiguous in memory. The padding spreads a warp's loads over all banks.
#define BYTES (RANK(STORED) == RANK_double ? 8 : 4)
#define LINE(rows, transposed) ((transposed) ? STEP : (rows))
#define LINES(rows, transposed) ((transposed) ? (rows) : STEP)
#define LOCAL_LD(rows, transposed) (LINE(rows, transposed) + ((transposed) ? 4 : 32 / BYTES))
#define LOCAL_AT(rows, transposed, i, k) \
  ((transposed) ? (i)*LOCAL_LD(rows, transposed) + (k) : (k)*LOCAL_LD(rows, transposed) + (i))
#define LOCAL_A_SIZE (LINES(TILE_ROWS, TRANS_A) * LOCAL_LD(TILE_ROWS, TRANS_A))
#define STAGE_SIZE (LOCAL_A_SIZE + LINES(TILE_COLS, TRANS_B) * LOCAL_LD(TILE_COLS, TRANS_B))

// The copies pass through L1 (.ca). Past it (.cg), those into padded lines are slow enough to
// bound the loop.
#if ALIGNED
#define COPY "cp.async.ca.shared.global [%0], [%1], 16, %2;"
#define PER_COPY (16 / BYTES)
#elif BYTES == 8
#define COPY "cp.async.ca.shared.global [%0], [%1], 8, %2;"
#define PER_COPY 1
#else
#define COPY "cp.async.ca.shared.global [%0], [%1], 4, %2;"
#define PER_COPY 1
#endif

// Starts copying the next STEP columns. What lies past an edge is not read, and arrives as zeros.
#define FETCH(into, operand, ROWS, TRANSPOSED)                                          \
  {                                                                                     \
    const int line = id * PER_COPY / LINE(ROWS, TRANSPOSED);                            \
    const int along = id * PER_COPY % LINE(ROWS, TRANSPOSED);                           \
    const int at_once = GROUP * PER_COPY / LINE(ROWS, TRANSPOSED);                      \
    const int lines_left = ((TRANSPOSED) ? operand.rows : unfetched) - line;            \
    const int bytes =                                                                   \
        clamp(((TRANSPOSED) ? unfetched : operand.rows) - along, 0, PER_COPY) * BYTES;  \
    const uint to = (uint)(size_t)(into + line * LOCAL_LD(ROWS, TRANSPOSED) + along);   \
    __global const STORED* from = operand.at + line * operand.ld + along;               \
    UNROLL for (int l = 0; l < LINES(ROWS, TRANSPOSED); l += at_once) {                 \
      if (at_once <= LINES(ROWS, TRANSPOSED) || line < LINES(ROWS, TRANSPOSED)) {       \
        asm volatile(COPY::"r"(to + l * LOCAL_LD(ROWS, TRANSPOSED) * BYTES), "l"(from), \
                     "r"(l < lines_left ? bytes : 0)                                    \
                     : "memory");                                                       \
      }                                                                                 \
      from += at_once * operand.ld;                                                     \
    }                                                                                   \
    operand.at += operand_step(operand.ld, TRANSPOSED, 0, STEP);                        \
  }

#define FETCH_STAGE(stage)                                                            \
  if (unfetched > 0) {                                                                \
    FETCH(local_tile + (stage)*STAGE_SIZE, tile.a, TILE_ROWS, TRANS_A)                \
    FETCH(local_tile + (stage)*STAGE_SIZE + LOCAL_A_SIZE, tile.b, TILE_COLS, TRANS_B) \
    unfetched -= STEP;                                                                \
  }                                                                                   \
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
      into->a[r / 2][2 * w + r % 2] = a[LOCAL_AT(TILE_ROWS, TRANS_A, 8 * r, k + 4 * w)];
    }
    UNROLL for (int c = 0; c < ACROSS; ++c) {
      into->b[c][w] = b[LOCAL_AT(TILE_COLS, TRANS_B, 8 * c, k + 4 * w)];
    }
  }
}

INLINE void multiply_add(ACCUMULATED* c, const STORED* a, const STORED* b) {
#if COMPUTE_CAPABILITY >= 90 && WIDTH == 1
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5},{%6},{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"((MULTIPLIED)a[0]), "d"((MULTIPLIED)a[1]), "d"((MULTIPLIED)b[0]));
#elif COMPUTE_CAPABILITY >= 90 && WIDTH == 2
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},"
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"((MULTIPLIED)a[0]), "d"((MULTIPLIED)a[1]), "d"((MULTIPLIED)a[2]), "d"((MULTIPLIED)a[3]),
        "d"((MULTIPLIED)b[0]), "d"((MULTIPLIED)b[1]));
#else
  UNROLL for (int q = 0; q < 2 * WIDTH; ++q) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};"
                 : "+d"(c[q % 2 * 2]), "+d"(c[q % 2 * 2 + 1])
                 : "d"((MULTIPLIED)a[q]), "d"((MULTIPLIED)b[q / 2]));
  }
#endif
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       TILE_PARAMETERS) {
  __local STORED local_tile[STAGES * STAGE_SIZE] __attribute__((aligned(16)));
  Tile tile = FIND_TILE;
  const Job job = READ_JOB;
  if (!wanted(&job, tile.i, tile.j, TILE_ROWS)) return;

  const int id = get_local_id(0);
  const int g = id % 32 / 4;
  const int t = id % 4;
  const int top = id / 32 % WARPS_DOWN * MICRO_ROWS;
  const int left = id / 32 / WARPS_DOWN * MICRO_COLS;
  __local const STORED* my_a = local_tile + LOCAL_AT(TILE_ROWS, TRANS_A, top + g, t);
  __local const STORED* my_b =
      local_tile + LOCAL_A_SIZE + LOCAL_AT(TILE_COLS, TRANS_B, left + g, t);

  ACCUMULATED sums[DOWN][ACROSS][4];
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
    UNROLL for (int substep = 0; substep < SUBSTEPS; ++substep) {
      if (substep == SUBSTEPS - 1) {
        AWAIT_STAGE;
        free_stage = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
      }
      load_fragments(fragments + (substep + 1) % 2, my_a + stage * STAGE_SIZE,
                     my_b + stage * STAGE_SIZE, (substep + 1) % SUBSTEPS * 4 * WIDTH);
      UNROLL for (int r = 0; r < DOWN; ++r) {
        UNROLL for (int c = 0; c < ACROSS; ++c) {
          multiply_add(sums[r][c], fragments[substep % 2].a[r], fragments[substep % 2].b[c]);
        }
        if (substep == 0 && r == 0) {
          FETCH_STAGE(free_stage);
        }
      }
    }
  }

#ifdef SUMS_ROWS
  // Only jobs whose operands are double have this, so `local_tile` can hold the sums.
  ACCUMULATED row_sums[DOWN][2] = {0};
  FOR_SUMS(ACROSS)
  row_sums[r][e / 2] = add_to_row(&job, row_sums[r][e / 2], sums[r][c][e], ROW, COL);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_SUMS(1)
  local_tile[(left / MICRO_COLS * 4 + t) * TILE_ROWS + ROW - tile.i] = row_sums[r][e / 2];
  ADD_UP_SHARES(local_tile, TILE_COLS / MICRO_COLS * 4)
#else
  FOR_SUMS(ACROSS) sums[r][c][e] = WITH_EARLIER(&job, sums[r][c][e], ROW, COL);
  // Registers cannot be indexed, so the sums that remain move to the front.
#pragma nounroll
  for (int first = 0; first < ACROSS; first += AT_ONCE) {
    FOR_SUMS(AT_ONCE) sums[r][c][e] = epilogue_value(&job, sums[r][c][e], ROW, COL + 8 * first);
    FOR_SUMS(AT_ONCE) epilogue_store(&job, sums[r][c][e], ROW, COL + 8 * first);
    FOR_SUMS(ACROSS - AT_ONCE) sums[r][c][e] = sums[r][c + AT_ONCE][e];
  }
#endif
}
