// Neighbour search as a job of the tiled loop: runs one method of metrics/ on queries (A) and rows
// of the data (B), and appends to a query's list the few pairs that are within its bound.
//
// Layout   Row j of B has the index first_index + j. Query i is row i + own_row of B, if any is.
// Options  ESTIMATED: whether to list the estimates of a fast formula, whose parameter is then its
//          rounding. SLICED: as in dist.cl.
// Edges    A list that overflows, or an estimate that fails, goes into the cell's verdict.

#define REJECTED (-2)

#define JOB_PARAMETERS                                                                             \
  LIST_PARAMETERS, long first_index, long own_row, __global State *carry, int resumes, int pauses, \
      REAL columns, REAL parameter, __global const REAL *restrict x_norms,                         \
      __global const REAL *restrict y_norms

typedef struct {
  Metric metric;
  Lists lists;
  __global uint *counts, *verdicts;
  __global const REAL* bounds;
  __global const int* bound_indices;
  uint capacity;
  int rows, first_index, own_row;
  __global State* carry;
  int resumes, pauses;
} Job;

#define READ_JOB                                                                             \
  {                                                                                          \
    {columns, parameter, x_norms, y_norms}, {distances, indices, queries}, counts, verdicts, \
        bounds, bound_indices, capacity, b_rows, first_index, own_row,                       \
        carry + (long)tile.cell*(CELL * CELL / LANES), resumes, pauses                       \
  }

INLINE bool wanted(const Job* job, int i, int j, int rows) {
  return i < job->lists.queries && j < job->rows;
}

INLINE State begin(const Job* job, int i, int j) {
  return SLICED && job->resumes ? job->carry[PLACE_IN_CELL(i, j)] : start();
}

INLINE void accumulate(const Job* job, State* state, lanes a, lanes b) {
  add(&job->metric, state, a, b);
}

// A bound that is NaN rejects nothing.
INLINE lanes complete(const Job* job, State state, int i, int j) {
  if (SLICED && job->pauses) {
    job->carry[PLACE_IN_CELL(i, j)] = state;
    return REJECTED;
  }
  const lanes bound = LOAD_LANES(job->bounds + i);
#if ESTIMATED
  const lanes value = estimate(&job->metric, state, i, j);
  const lanes sum = ROOTED && POWER == 2 ? bound * bound : bound;
  const lanes norm = POWER == 2 ? LOAD_LANES(job->metric.x_norms + i) : (lanes)1;
  const lanes reach = WIDENED(sum, norm, job->metric.parameter);
  return value > reach ? (lanes)REJECTED : value < 0 ? (lanes)0 : value;
#else
  const lanes value = finish(&job->metric, state, i, j);
  return value > bound ? (lanes)REJECTED : value;
#endif
}

// Not inlined: it seldom runs, and a work-item has dozens of pairs.
static __attribute__((noinline)) void append(__global REAL* distances, __global int* indices,
                                             long queries, __global uint* count, uint capacity,
                                             __global uint* verdict, REAL value, int index) {
  if (ESTIMATED && POWER == 2) {
    if (isnan(value)) {
      atomic_or(verdict, REPEAT | DISTRUST);
      return;
    }
    if (ROOTED) value = sqrt(value);
  }
  const uint slot = atomic_inc(count);
  if (slot >= capacity) {
    if (slot == capacity) atomic_or(verdict, REPEAT);
    return;
  }
  if (value < 0) atomic_or(verdict, REPAIR);
  distances[slot * queries] = isnan(value) ? NA(REAL) : value;
  indices[slot * queries] = index;
}

INLINE void offer(const Job* job, REAL value, int i, int j) {
  if (value == REJECTED || !wanted(job, i, j, 1) || j - i == job->own_row) return;
  const Entry entry = {value, job->first_index + j};
  if (!ESTIMATED || (isnan(value) && POWER != 2)) {
    const Entry bound = {job->bounds[i], job->bound_indices[i]};
    if (precedes(bound, entry)) return;
  }
  append(job->lists.values + i, job->lists.indices + i, job->lists.queries, job->counts + i,
         job->capacity, job->verdicts + i / CELL, value, entry.index);
}

INLINE void store(const Job* job, lanes value, int i, int j) {
#if LANES == 1
  offer(job, value, i, j);
#else
  if (all(value == REJECTED)) return;
  REAL each[LANES];
  STORE_LANES(value, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) offer(job, each[lane], i + lane, j);
#endif
}
