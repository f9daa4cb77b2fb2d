// The guard of a product by residues, as a job of the tiled loop on the operands' magnitudes. Their
// product bounds |A||B| from below. An element may be served if the error of rounding the scaled
// rows is at most `tolerance` times that: see docs/tensor-cores.md.
//
// An element's level is the number of further moduli that it needs, or 3 if two do not do. Each
// cell has a flag in `levels` for each. `gain_1` and `gain_2` are the factors by which one and two
// of them shrink the error.

#define JOB_PARAMETERS                                                                    \
  __global const RowBound *restrict a_bounds, __global const RowBound *restrict b_bounds, \
      float tolerance, float gain_1, float gain_2, __global uchar *levels
#define READ_JOB \
  { a_bounds, b_bounds, tolerance, gain_1, gain_2, levels + 4 * tile.cell, 0 }

typedef struct {
  __global const RowBound *restrict a_bounds, *restrict b_bounds;
  float tolerance, gain_1, gain_2;
  __global uchar* levels;
  float flagged;  // The highest that this work-item has.
} Job;

// Rows past the edges are zeros, which need nothing.
INLINE bool wanted(const Job* job, int i, int j, int rows) { return true; }

INLINE float epilogue_value(const Job* job, float magnitudes, int i, int j) {
  const RowBound a = job->a_bounds[i], b = job->b_bounds[j];
  const float error = a.weight * b.rounds + b.weight * a.rounds;
  const float allowed = job->tolerance * magnitudes;
  return !(error <= allowed) + !(error <= allowed * job->gain_1) +
         !(error <= allowed * job->gain_2);
}

INLINE void epilogue_store(Job* job, float level, int i, int j) {
  if (level <= job->flagged) return;
  job->flagged = level;
  job->levels[(int)level] = true;
}
