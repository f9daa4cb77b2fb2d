// Canberra distance: the sum of |a - b| / (|a| + |b|).
//
// Edges    As in stats::dist, a column is dropped for NA, for the same infinity twice, and where
//          |a| + |b| is no more than the smallest normal double. Other infinities count 1.

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
#if RANK(REAL) == RANK_float
  // Floats whose sum overflows still have one in the double arithmetic of stats::dist.
  const lanes shrink = fabs(a) + fabs(b) > 0x1p126f ? (lanes)0.25f : (lanes)1;
  a *= shrink;
  b *= shrink;
  const REAL least = 0;
#else
  const REAL least = DBL_MIN;
#endif
  const lanes gap = fabs(a - b);
  const lanes size = fabs(a) + fabs(b);

  // The division is slow for operands that are zero or not finite, so it never sees them.
  const tally kept = size > least && gap == gap;
  const tally divides = gap > 0 && gap < size;
  const lanes ratio = DIVIDE(divides ? gap : (lanes)1, divides ? size : (lanes)1);
  state->sum.recent += kept && gap > 0 ? ratio : (lanes)0;
  COUNT(state->dropped, !kept);
}

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  return scale_for_dropped(metric, sum_value(state.sum), state.dropped);
}
