// Euclidean distance between rows with NA, from the product of their expansions (expand.cl), which
// is the sum of squares itself. The guard is that of gram.cl.
//
// Layout   The norms are the summaries of expand.cl.
// Takes    the share of |a|^2 + |b|^2 that the sum must reach.
// Edges    Pairs that drop no column are UNSERVED, so that their bits do not depend on whether
//          other rows have NA. So are infinities.

INLINE lanes finish(const Metric* metric, State sum, int i, int j) {
  const int columns = metric->columns, width = 1 + (columns + 63) / 64;
  __global const REAL* b = metric->y_norms + j * width;
  REAL norms[LANES], shared[LANES];
  UNROLL for (int lane = 0; lane < LANES; ++lane) {
    __global const REAL* a = metric->x_norms + (i + lane) * width;
    int count = 0;
#pragma unroll 4
    for (int word = 1; word < width; ++word) {
      count += popcount(as_ulong(a[word]) & as_ulong(b[word]));
    }
    norms[lane] = count < columns ? a[0] + b[0] : INFINITY;
    shared[lane] = count;
  }
  return guarded_root(metric, sum / (LOAD_LANES(shared) / metric->columns), sum, LOAD_LANES(norms));
}
