// Canberra distance between rows of ordinary values, which needs none of canberra.cl's tests.
//
// Layout   As bounds.cl leaves the values. Only two zeros add up to less than
//          LEAST_BOUNDED, and their column is dropped.
// Options  FUSED: whether a term may be rounded otherwise than in stats::dist.
// Edges    Any other value is NaN there, which makes the pair UNSERVED.

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  const lanes size = fabs(a) + fabs(b);
  state->sum.recent += ordinary_quotient(fabs(a - b), size, !FUSED);
#if LANES == 1 && RANK(REAL) == RANK_double
  // The high words can be compared while the arithmetic units are busy.
  state->dropped += (uint)(as_ulong(size) >> 32) < (uint)(as_ulong(LEAST_BOUNDED) >> 32);
#else
  COUNT(state->dropped, size < LEAST_BOUNDED);
#endif
}

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  const lanes sum = sum_value(state.sum);
  return sum == sum ? scale_for_dropped(metric, sum, state.dropped) : UNSERVED;
}
