// Euclidean and Minkowski distance in float, whose powers would leave its range. As in BLAS's nrm2:
// scale (sum of (|a - b| / scale)^p)^(1/p).
//
// The scale is an earlier gap. It moves only when a term would pass 2^20, so that the error of
// each rescaling is lost in the next.
//
// Takes    p.
// Edges    Columns are dropped as in power.cl.

typedef struct {
  Sum sum;
  lanes scale;
  tally dropped;
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  const lanes gap = fabs(a - b);
  COUNT(state->dropped, gap != gap);
  lanes term = gap == state->scale ? (lanes)1 : raise(metric, gap / state->scale);
  term = gap > 0 ? term : (lanes)0;
  if (ANY(term > 0x1p20f)) {
    const lanes shrink = term > 0x1p20f ? 1 / term : (lanes)1;
    state->sum.recent *= shrink;
    state->sum.total *= shrink;
    state->scale = term > 0x1p20f ? gap : state->scale;
    term = term > 0x1p20f ? (lanes)1 : term;
  }
  state->sum.recent += term;
}

INLINE void fold(State* state) { fold_sum(&state->sum); }

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  const lanes root =
      take_root(metric, scale_for_dropped(metric, sum_value(state.sum), state.dropped));
  return ROOTED ? root * state.scale : root * state.scale * state.scale;
}
