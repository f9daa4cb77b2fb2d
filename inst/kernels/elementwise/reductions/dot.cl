// Sums of products with the weights: a matrix times a vector (gemv).

typedef struct {
  X sum;
  int met_na;
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void add(State* state, X value, X weight, long index, bool na_rm) {
  state->sum = fma(value, weight, state->sum);
  state->met_na |= MAY_LOSE_NA(X, value) | MAY_LOSE_NA(X, weight);
}

INLINE void merge(State* state, State other) {
  state->sum += other.sum;
  state->met_na |= other.met_na;
}

INLINE OUT finish(State state) { return state.met_na ? NA(OUT) : state.sum; }
