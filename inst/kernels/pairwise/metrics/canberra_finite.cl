// Canberra distance between rows of finite values, which needs only one of canberra.cl's tests.
//
// Edges    Columns of tiny values are dropped as in canberra.cl. NA, an infinity, or a value too
//          large for the division makes the sum NaN, and the pair UNSERVED.

typedef struct {
  Sum sum;
  tally dropped;
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
#if defined(__NV_CL_C_VERSION) && LANES == 1 && RANK(REAL) == RANK_double
  // Division branches for special values, which keeps a work-item's pairs from overlapping. These
  // are Newton's steps without that. Times 4, a size overflows before its reciprocal underflows.
  const double gap = fabs(4 * a - 4 * b), size = fabs(4 * a) + fabs(4 * b);
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(size));
  const double error = fma(-size, inverse, 1.0);
  inverse = fma(fma(error, error, error), inverse, inverse);
  const double near = gap * inverse;
  const double ratio = fma(fma(-near, size, gap), inverse, near);
  if (as_ulong(size) > as_ulong(4 * DBL_MIN)) {
    state->sum.recent += ratio;
  } else {
    ++state->dropped;
  }
#else
  const lanes size = fabs(a) + fabs(b);
#if RANK(REAL) == RANK_float
  const tally tiny = size == 0;
  const lanes gap = fma(4 * size, (lanes)0, fabs(a - b));
#else
  const tally tiny = size <= DBL_MIN;
  const lanes gap = fabs(a - b);
#endif
  state->sum.recent += tiny ? (lanes)0 : DIVIDE(gap, size);
  COUNT(state->dropped, tiny);
#endif
}

INLINE void fold(State* state) { fold_sum(&state->sum); }

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  const lanes sum = sum_value(state.sum);
  return sum == sum ? scale_for_dropped(metric, sum, state.dropped) : UNSERVED;
}
