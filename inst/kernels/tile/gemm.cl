// Products as a job of the tiled loop: C = alpha A B' + beta C.
//
// Layout   Element (i, j) of C is at offset + i + j * stride. Piece p of the columns writes a C of
//          its own, `piece_stride` further on each time, for sum_pieces() to add up.
// Edges    With beta = 0, C is not read. With `lower`, only the lower triangle is computed, and
// with
//          `mirrored` it is stored on both sides.

#define JOB_PARAMETERS                                                                      \
  __global STORED *out, long offset, long stride, long piece_stride, REAL alpha, REAL beta, \
      int lower, int mirrored

typedef struct {
  __global STORED* out;
  long stride;
  REAL alpha, beta;
  int lower, mirrored, rows, cols;
} Job;

#define READ_JOB \
  { out + offset + tile.piece *piece_stride, stride, alpha, beta, lower, mirrored, a_rows, b_rows }

typedef lanes State;

INLINE bool wanted(const Job* job, int i, int j, int rows) {
  return i < job->rows && j < job->cols && (!job->lower || i + rows > j);
}

INLINE State begin(const Job* job, int i, int j) { return 0; }

INLINE void accumulate(const Job* job, State* sum, lanes a, lanes b) { *sum = fma(a, b, *sum); }

INLINE void fold(State* sum) {}

INLINE REAL plus_earlier(const Job* job, REAL value, int i, int j) {
  if (job->beta == 0 || !wanted(job, i, j, 1)) return value;
  return value + job->beta * job->out[i + j * job->stride];
}

INLINE void store_one(const Job* job, REAL value, int i, int j) {
  if (!wanted(job, i, j, 1)) return;
  job->out[i + j * job->stride] = value;
  if (job->mirrored) job->out[j + i * job->stride] = value;
}

#if LANES == 1
INLINE lanes complete(const Job* job, State sum, int i, int j) {
  return plus_earlier(job, job->alpha * sum, i, j);
}

INLINE void store(const Job* job, lanes value, int i, int j) { store_one(job, value, i, j); }
#else
INLINE lanes complete(const Job* job, State sum, int i, int j) { return job->alpha * sum; }

INLINE void store(const Job* job, lanes value, int i, int j) {
  if (!job->mirrored && wanted(job, i, j, 1) && i + LANES <= job->rows) {
    __global STORED* at = job->out + i + j * job->stride;
    STORE_LANES(job->beta == 0 ? value : value + job->beta * LOAD_LANES(at), at);
    return;
  }
  REAL each[LANES];
  STORE_LANES(value, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) {
    store_one(job, plus_earlier(job, each[lane], i + lane, j), i + lane, j);
  }
}
#endif
