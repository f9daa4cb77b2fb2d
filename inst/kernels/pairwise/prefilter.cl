// The prefilter of the neighbour search, as a job of the narrow loop or of the tiled loop in float:
// appends to a query's list the rows whose product with it reaches its threshold (rounding.cl).
// Most pairs cost one comparison.
//
// Layout   See FilterArguments.
// Options  ROOTED: whether lists hold distances, or their squares.
//          EXCLUDES: whether queries pass over some rows.
// Takes    `factor`: the value in a list for rounded rows at a distance of 1.
// Edges    A list that overflows goes into the cell's status. If it was half full before, the
//          rounded rows cannot tell its candidates apart.

#define JOB_PARAMETERS                                        \
  LIST_PARAMETERS, FILTER_PARAMETERS, long rows, REAL factor, \
      __global const float *restrict thresholds, __global const float *restrict norms
#define READ_JOB                                                                          \
  {                                                                                       \
    READ_LISTS, counts, pruned, statuses, thresholds, norms, factor, list.capacity, rows, \
        filter.first_index, filter.own_row, excluded                                      \
  }

typedef struct {
  Lists lists;
  __global uint *counts, *pruned, *statuses;
  __global const float* restrict thresholds, * restrict norms;
  REAL factor;
  uint capacity;
  int rows, first_index, own_row;
  __global const int2* restrict excluded;
} Job;

// rsqrt() is accurate enough, and unlike sqrt() it calls no function, which would slow wgmma.
INLINE void offer(const Job* job, float product, int i, int j) {
  if (j >= job->rows || j - i == job->own_row) return;
  if (EXCLUDES && excludes(job->excluded[i], job->first_index + j, 1)) return;
  const float square = job->norms[i] - 2 * product;
  const uint slot = atomic_inc(job->counts + i);
  if (slot < job->capacity) {
    const float value = square < 0x1p-100f ? 0 : ROOTED ? square * rsqrt(square) : square;
    const Entry entry = {value * job->factor, job->first_index + j};
    put_entry(&job->lists, i, slot, entry);
  } else if (slot == job->capacity) {
    atomic_or(job->statuses + i / 128, REPEAT | (2 * job->pruned[i] > slot ? DISTRUST : 0));
  }
}

#if HALF
#define SCREENED

INLINE bool screen(const Job* job, const Unit* unit, int side, int row, Quad quad) {
  const int i = unit->i + row;
  const bool is_excluded =
      EXCLUDES && excludes(job->excluded[i], job->first_index + left_of(unit, side), PANEL_ROWS);
  const float threshold = job->thresholds[i];
  return fmax(fmax(quad.x, quad.y), fmax(quad.z, quad.w)) >= (is_excluded ? INFINITY : threshold);
}

// The lanes of a warp take their elements side by side.
INLINE void take(const Job* job, const Unit* unit, int side, int row, int col, Quad quad) {
  const int i = unit->i + row, left = left_of(unit, side);
  const int4 reached = (quad >= job->thresholds[i]) & (int4)(1, 2, 4, 8);
#pragma nounroll
  for (int waiting = left < 0 ? 0 : reached.x | reached.y | reached.z | reached.w; waiting;) {
    const int e = 31 - clz(waiting);
    waiting ^= 1 << e;
    offer(job,
          e == 0   ? quad.x
          : e == 1 ? quad.y
          : e == 2 ? quad.z
                   : quad.w,
          i, left + col + QUAD_COLUMN(e));
  }
}
#else
#define LONG_EPILOGUE

typedef lanes State;

INLINE bool wanted(const Job* job, int i, int j, int rows) {
  return i < job->lists.queries && j < job->rows;
}

INLINE lanes begin(const Job* job, int i, int j) { return 0; }

INLINE void accumulate(const Job* job, State* sum, lanes a, lanes b) { *sum = fma(a, b, *sum); }

INLINE void fold(State* sum) {}

INLINE lanes epilogue_value(const Job* job, State product, int i, int j) { return product; }

INLINE void epilogue_store(const Job* job, lanes product, int i, int j) {
  if (!ANY(product >= CONVERT_LANES(ACCUMULATED, LOAD_LANES(job->thresholds + i)))) return;
  ACCUMULATED each[LANES];
  STORE_LANES(product, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) {
    if (each[lane] >= job->thresholds[i + lane]) offer(job, each[lane], i + lane, j);
  }
}
#endif
