// Distances as a job of the tiled loop: runs one method of metrics/ and stores its results.
//
// Layout   The pair of rows (i, j) of the operands is element (i + first_row, j + first_col) of the
//          result, whose place in `out` is that of a Target (src/matrix/pipeline.h).
// Options  OUT: the result's type.
//          REPAIR: whether to keep the results of earlier methods, and replace only UNSERVED.
//          SLICED: whether the operands hold only some of the columns. States then wait in `carry`
//          from one slice to the next.
// Edges    Only j < end_j and i < end_i are stored, and in a triangle only those below the
//          diagonal. A cell that holds an UNSERVED pair is marked in `unserved`.

#define LONG_ENDING
#define JOB_PARAMETERS                                                                        \
  __global OUT *out, long offset, long stride, int packed, int triangle, long first_row,      \
      long first_col, long end_i, long end_j, __global uint *unserved, __global State *carry, \
      int resumes, int pauses, REAL columns, REAL parameter,                                  \
      __global const REAL *restrict x_norms, __global const REAL *restrict y_norms

typedef struct {
  Metric metric;
  __global OUT* out;
  long offset, stride, first_col;
  int packed;
  int diagonal;  // Pairs with i - j up to this are left out.
  int end_i, end_j;
  __global uint* unserved;
  __global State* carry;
  int resumes, pauses;
} Job;

#define READ_JOB                                                                                \
  {                                                                                             \
    {columns, parameter, x_norms, y_norms}, out, offset + first_row, stride, first_col, packed, \
        triangle ? (int)(first_col - first_row) : INT_MIN, end_i, end_j, unserved + tile.cell,  \
        carry + (long)tile.cell*(CELL * CELL / LANES), resumes, pauses                          \
  }

INLINE bool wanted(const Job* job, int i, int j, int rows) {
  return i < job->end_i && j < job->end_j && i + rows - 1 - j > job->diagonal;
}

INLINE bool is_stored(const Job* job, int i, int j) {
  return i < job->end_i && j < job->end_j && i - j > job->diagonal;
}

INLINE __global OUT* result_at(const Job* job, int i, int j) {
  const long col = job->first_col + j;
  return job->out + (job->offset + col * job->stride - (job->packed ? col * (col + 3) >> 1 : 0)) +
         i;
}

INLINE __global State* carried(const Job* job, int i, int j) {
  return job->carry + PLACE_IN_CELL(i, j);
}

INLINE State begin(const Job* job, int i, int j) {
  return SLICED && job->resumes ? *carried(job, i, j) : start();
}

INLINE void accumulate(const Job* job, State* state, lanes a, lanes b) {
  add(&job->metric, state, a, b);
}

// A scalar is replaced here, so that a work-item's loads are in flight together.
INLINE lanes complete(const Job* job, State state, int i, int j) {
  if (SLICED && job->pauses) {
    *carried(job, i, j) = state;
    return 0;
  }
  const lanes value = finish(&job->metric, state, i, j);
#if REPAIR && LANES == 1
  const OUT earlier = is_stored(job, i, j) ? *result_at(job, i, j) : 0;
  return earlier < 0 ? value : earlier;
#else
  return value;
#endif
}

INLINE void store_one(const Job* job, REAL value, int i, int j) {
  if (!is_stored(job, i, j)) return;
  __global OUT* result = result_at(job, i, j);
  if (REPAIR && LANES > 1 && !(*result < 0)) return;
  if (value < 0) *job->unserved = 1;
  *result = value == value ? (OUT)value : NA(OUT);
}

INLINE void store(const Job* job, lanes value, int i, int j) {
  if (SLICED && job->pauses) return;
#if LANES == 1
  store_one(job, value, i, j);
#else
  if (!REPAIR && is_stored(job, i, j) && i + LANES <= job->end_i && all(value >= 0)) {
    STORE_LANES(CONVERT_LANES(OUT, value), result_at(job, i, j));
    return;
  }
  REAL each[LANES];
  STORE_LANES(value, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) store_one(job, each[lane], i + lane, j);
#endif
}
