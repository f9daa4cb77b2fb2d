// Cosine and correlation distance by direct sums, on rows of length 1. Near rows take
// |a - b|^2 / 2, which does not cancel. The others take 1 - a.b, which is exactly 1 for rows that
// are nowhere both non-zero.
//
// Takes    the distance at which the formulas change.
// Edges    As in angle.cl.

typedef struct {
  Sum squares, product;
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  state->squares.recent = fma(a - b, a - b, state->squares.recent);
  state->product.recent = fma(a, b, state->product.recent);
}

INLINE void fold(State* state) {
  fold_sum(&state->squares);
  fold_sum(&state->product);
}

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  const lanes far = 1 - sum_value(state.product);
  return far < metric->parameter ? sum_value(state.squares) / 2 : far > 2 ? (lanes)2 : far;
}
