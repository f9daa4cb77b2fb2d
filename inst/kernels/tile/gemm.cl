// gemm as a job of the tiled loop: C = alpha A B' + beta C. With `lower` it is syrk.
//
// Layout   See GemmArguments. Each split of split-K writes its own C, for split_k.cl to add up.
// Options  OUT: the type of C.
// Edges    With beta = 0, C is not read.

#define JOB_PARAMETERS \
  const GemmArguments gemm, __global OUT *out, ACCUMULATED alpha, ACCUMULATED beta

typedef struct {
  __global OUT* out;
  long ld;
  ACCUMULATED alpha, beta;
  int lower, mirrored, rows, cols;
} Job;

#define READ_JOB                                                                         \
  {                                                                                      \
    out + gemm.offset + tile.split *gemm.split_stride, gemm.ld, alpha, beta, gemm.lower, \
        gemm.mirrored, operands.a.rows, operands.b.rows                                  \
  }

typedef lanes State;

INLINE bool wanted(const Job* job, int i, int j, int rows) {
  return i < job->rows && j < job->cols && (!job->lower || i + rows > j);
}

INLINE State begin(const Job* job, int i, int j) { return 0; }

INLINE void accumulate(const Job* job, State* sum, lanes a, lanes b) { *sum = fma(a, b, *sum); }

INLINE void fold(State* sum) {}

INLINE ACCUMULATED plus_beta_c(const Job* job, ACCUMULATED value, int i, int j) {
  if (job->beta == 0 || !wanted(job, i, j, 1)) return value;
  return value + job->beta * job->out[i + j * job->ld];
}

INLINE void store_one(const Job* job, ACCUMULATED value, int i, int j) {
  if (!wanted(job, i, j, 1)) return;
  job->out[i + j * job->ld] = value;
  if (job->mirrored) job->out[j + i * job->ld] = value;
}

#if LANES == 1
INLINE lanes epilogue_value(const Job* job, State sum, int i, int j) {
  return plus_beta_c(job, job->alpha * sum, i, j);
}

INLINE void epilogue_store(const Job* job, lanes value, int i, int j) {
  store_one(job, value, i, j);
}
#else
INLINE lanes epilogue_value(const Job* job, State sum, int i, int j) { return job->alpha * sum; }

INLINE void epilogue_store(const Job* job, lanes value, int i, int j) {
  if (!job->mirrored && wanted(job, i, j, 1) && i + LANES <= job->rows) {
    __global OUT* at = job->out + i + j * job->ld;
    if (job->beta != 0) value += job->beta * CONVERT_LANES(ACCUMULATED, LOAD_LANES(at));
    STORE_LANES(CONVERT_LANES(OUT, value), at);
    return;
  }
  ACCUMULATED each[LANES];
  STORE_LANES(value, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) {
    store_one(job, plus_beta_c(job, each[lane], i + lane, j), i + lane, j);
  }
}
#endif
