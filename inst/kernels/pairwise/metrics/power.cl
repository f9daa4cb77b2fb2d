// Manhattan, Euclidean and Minkowski distance by direct sums: (sum of |a - b|^p)^(1/p).
//
// Options  DROPS_COLUMNS: whether a column may have to be dropped, because a value is NA or both
// are the
//          same infinity. Pairs that drop none get the same bits either way.
//          FUSED: whether a square is added without rounding it first.
// Takes    p. For squares in float: the smallest sum that underflow cannot have harmed.
// Edges    Squares in float leave sums that are too small or too large UNSERVED.

#if !DROPS_COLUMNS
#define NEVER_NA
#endif

typedef struct {
  Sum sum;
#if DROPS_COLUMNS
  tally dropped;
#endif
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  const lanes gap = a - b;
  const lanes before = state->sum.recent;
#if POWER == 2
  const lanes after = FUSED ? fma(gap, gap, before) : before + gap * gap;
#else
  const lanes after = before + raise(metric, fabs(gap));
#endif
#if DROPS_COLUMNS && LANES == 1
  if (gap == gap) {
    state->sum.recent = after;
  } else {
    ++state->dropped;
  }
#elif DROPS_COLUMNS
  state->sum.recent = gap == gap ? after : before;
  COUNT(state->dropped, gap != gap);
#else
  state->sum.recent = after;
#endif
}

INLINE void fold(State* state) { fold_sum(&state->sum); }

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  const lanes raw = sum_value(state.sum);
#if DROPS_COLUMNS
  const lanes sum = scale_for_dropped(metric, raw, state.dropped);
#else
  const lanes sum = raw;
#endif
#if POWER == 2 && RANK(REAL) == RANK_float
  return raw < metric->parameter || isinf(sum) ? UNSERVED : take_root(metric, sum);
#else
  return take_root(metric, sum);
#endif
}
