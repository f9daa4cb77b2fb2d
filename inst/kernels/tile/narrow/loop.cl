// The tiled loop on narrow types: the dot product of each row i of A and row j of B, in int8 with
// int32 sums or in fp16 with float sums.
//
// A program is panels.cl, this file, a job, and then one of forms/. The job gets the sums in quads:
// one row by the four columns col + QUAD_COLUMN(0 to 3), counted within the unit's first or second
// cell (`side`). It defines
//
//   JOB_PARAMETERS, Job, READ_JOB             as for tile/loop.cl
//   void take(job, unit, side, row, col, quad)
//   SCREENED, bool screen(job, unit, side, row, quad)
//                                             if take() is long and few quads need it
//   STRANDED, void take_strand(job, unit, side, row, col, strand)
//                                             in the place of take(): a strand is the four quads
//                                             from col, col + 16, col + 32 and col + 48
//
// Layout   A and B are planes of panels. `cells` holds pairs of cells that share their rows of A:
//          (i, j, the second j or -1, the first cell's number). With GRID it holds an even number
//          of such j, and then values of i, each of which meets them all.
// Launch   1-D, from `first_group` on: see NarrowArguments and the form.
// Options  HALF: whether the operands are fp16.
//          STAGES: the steps in flight.

#if HALF
#define SUM float
#define SUM_REGISTER "+f"
#else
#define SUM int
#define SUM_REGISTER "+r"
#endif
typedef CAT(SUM, 4) Quad;
typedef CAT(SUM, 16) Strand;
#define QUAD_COLUMN(e) ((e) % 2 + (e) / 2 * 8)

#define NARROW_PARAMETERS                                                                         \
  const NarrowArguments narrow, __global const char *restrict a, __global const char *restrict b, \
      __global const int *restrict cells, long first_group

typedef struct {
  int plane;
  int slot;  // Its pair's place in the range.
  int i, j, second_j;
} Unit;

INLINE Unit find_unit(const NarrowArguments* narrow, __global const int* restrict cells,
                      uint number) {
  Unit unit;
#if GRID
  const uint strip = 8;  // Pairs side by side in the order of launch, to share rows in the cache.
  const uint across = narrow->lefts / 2, down = (uint)narrow->pairs / across;
  const uint left = number / (strip * down) * strip;
  const uint width = min(strip, across - left), in_strip = number - left * down;
  unit.plane = unit.slot = 0;
  unit.i = cells[narrow->lefts + in_strip / width];
  unit.j = cells[2 * (left + in_strip % width)];
  unit.second_j = cells[2 * (left + in_strip % width) + 1];
#else
  unit.plane = number / (uint)narrow->pairs;
  unit.slot = number % (uint)narrow->pairs;
  const int4 pair = ((__global const int4*)cells)[narrow->first + unit.slot];
  unit.i = pair.x;
  unit.j = pair.y;
  unit.second_j = pair.z;
#endif
  return unit;
}

INLINE int left_of(const Unit* unit, int side) { return side ? unit->second_j : unit->j; }

// The first panel of the rows from `row` on.
#define PANELS(operand, unit, row) \
  (operand + (unit).plane * narrow.operand##_plane + (row)*narrow.steps * LINE_BYTES)

// Hands over the 128 sums of a tensor-core form, which lie as the fragments of 16 by 8 do, two to a
// block. The form defines QUAD_SIDE, QUAD_ROW and QUAD_COL of a block's number.
#define QUAD(sums, q)                                                          \
  (Quad)(sums[(q) / 2 * 8 + (q) % 2 * 2], sums[(q) / 2 * 8 + (q) % 2 * 2 + 1], \
         sums[(q) / 2 * 8 + (q) % 2 * 2 + 4], sums[(q) / 2 * 8 + (q) % 2 * 2 + 5])
#define TAKE(q, quad) \
  take(&job, &unit, QUAD_SIDE((q) / 2), QUAD_ROW((q) / 2) + (q) % 2 * 8, QUAD_COL((q) / 2), quad)
#define TAKE_ALL(sums) UNROLL for (int q = 0; q < 32; ++q) TAKE(q, QUAD(sums, q))
#define TAKE_STRANDS(sums)                                                             \
  UNROLL for (int first = 0; first < 32; first += 8)                                   \
      UNROLL for (int q = first; q < first + 2; ++q) take_strand(                      \
          &job, &unit, QUAD_SIDE(q / 2), QUAD_ROW(q / 2) + q % 2 * 8, QUAD_COL(q / 2), \
          (Strand)(QUAD(sums, q), QUAD(sums, q + 2), QUAD(sums, q + 4), QUAD(sums, q + 6)))

// Registers cannot be indexed, so a quad is picked by selections. A warp's lanes then take
// different quads side by side.
#define TAKE_SCREENED(sums)                                                                \
  uint passed = 0;                                                                         \
  UNROLL for (int q = 0; q < 32; ++q) {                                                    \
    if (screen(&job, &unit, QUAD_SIDE(q / 2), QUAD_ROW(q / 2) + q % 2 * 8, QUAD(sums, q))) \
      passed |= 1u << q;                                                                   \
  }                                                                                        \
  _Pragma("nounroll") while (passed) {                                                     \
    const int chosen = 31 - clz(passed);                                                   \
    passed ^= 1u << chosen;                                                                \
    Quad quad = 0;                                                                         \
    UNROLL for (int q = 0; q < 32; ++q) {                                                  \
      const Quad each = QUAD(sums, q);                                                     \
      quad = q == chosen ? each : quad;                                                    \
    }                                                                                      \
    TAKE(chosen, quad);                                                                    \
  }
