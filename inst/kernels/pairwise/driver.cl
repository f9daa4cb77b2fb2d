// The pairwise driver as a job of the tiled loop: runs one formula of metrics/ on each pair of
// rows, and hands the finished state to an epilogue, which comes before this file and defines
//
//   EPILOGUE_PARAMETERS, Epilogue, READ_EPILOGUE   as for a job
//   bool  wants(epilogue, i, j, rows)              as wanted()
//   lanes evaluate(epilogue, metric, state, i, j)  may load, but not store
//   void  consume(epilogue, value, i, j)
//
// or with SUMS_ROWS, in the place of the last two, add_pair() and consume_sum() as for a job.
//
// Options  SLICED: whether the operands hold only some of the columns. States then wait in `carry`,
//          cell after cell, from one slice to the next.

#define JOB_PARAMETERS SLICE_PARAMETERS, EPILOGUE_PARAMETERS

typedef struct {
  Metric metric;
  Epilogue epilogue;
  __global State* carry;
  int resumes, pauses;
} Job;

#define READ_JOB                                                                              \
  {                                                                                           \
    READ_METRIC, READ_EPILOGUE, carry + (long)tile.cell*(CELL * CELL / LANES), slice.resumes, \
        slice.pauses                                                                          \
  }

INLINE __global State* carried(const Job* job, int i, int j) {
  return job->carry + (j % CELL * CELL + i % CELL) / LANES;
}

INLINE bool wanted(const Job* job, int i, int j, int rows) {
  return wants(&job->epilogue, i, j, rows);
}

INLINE State begin(const Job* job, int i, int j) {
#ifndef ADDS_SLICES
  if (SLICED && job->resumes) return *carried(job, i, j);
#endif
  return start();
}

INLINE void accumulate(const Job* job, State* state, lanes a, lanes b) {
  add(&job->metric, state, a, b);
}

#if defined(ADDS_SLICES) && SLICED
#undef WITH_EARLIER
#define WITH_EARLIER(job, sum, i, j) ((job)->resumes ? (sum) + *carried(job, i, j) : (sum))
#endif

#ifdef SUMS_ROWS
INLINE lanes add_to_row(const Job* job, lanes sum, State state, int i, int j) {
  return add_pair(&job->epilogue, &job->metric, sum, state, i, j);
}

INLINE void store_row_sum(const Job* job, lanes sum, int i, int left) {
  consume_sum(&job->epilogue, sum, i, left);
}
#else
INLINE lanes epilogue_value(const Job* job, State state, int i, int j) {
#ifdef ADDS_SLICES
  if (SLICED && job->pauses) return state;
#else
  if (SLICED && job->pauses) {
    *carried(job, i, j) = state;
    return 0;
  }
#endif
  return evaluate(&job->epilogue, &job->metric, state, i, j);
}

INLINE void epilogue_store(const Job* job, lanes value, int i, int j) {
  if (!(SLICED && job->pauses)) consume(&job->epilogue, value, i, j);
#ifdef ADDS_SLICES
  if (SLICED && job->pauses) *carried(job, i, j) = value;
#endif
}
#endif
