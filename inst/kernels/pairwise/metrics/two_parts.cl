// Squared Euclidean distance between rows whose values are each the sum of a high and a low part,
// in neighbouring columns. A gap is accurate even if it is tiny beside the values.
//
// Edges    The values are finite, and no sum overflows.

#define NEVER_NA

typedef struct {
  Sum sum;
  lanes gap;  // Of the last column.
  int at_low;
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  const lanes gap = a - b, whole = state->gap + gap;
  if (state->at_low) state->sum.recent += whole * whole;
  state->gap = gap;
  state->at_low = !state->at_low;
}

INLINE void fold(State* state) { fold_sum(&state->sum); }

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  return sum_value(state.sum);
}
