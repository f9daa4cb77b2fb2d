// Euclidean distance from the Gram matrix: |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, on centred rows in
// double.
//
// Rounding puts up to a known multiple of |a|^2 + |b|^2 into that (src/pairwise/metrics.cpp). So a
// pair is served only if the result is a large enough share of |a|^2 + |b|^2, and far from
// underflow.
//
// Takes    that share, which is negative for whole numbers whose sums are exact.
// Edges    Equal rows, NA, infinities and overflow all fail the test, and are UNSERVED.

#define NEVER_NA

// NaN where the squared lengths are not finite, or overflow.
INLINE lanes estimate(const Metric* metric, State product, int i, int j) {
  const lanes norms = LOAD_LANES(metric->x_norms + i) + metric->y_norms[j];
  return fma((lanes)0, norms, fma((lanes)-2, product, norms));
}

INLINE lanes finish(const Metric* metric, State product, int i, int j) {
  const lanes norms = LOAD_LANES(metric->x_norms + i) + metric->y_norms[j];
  const lanes square = fma((lanes)-2, product, norms);
  return guarded_root(metric, square, square, norms);
}
