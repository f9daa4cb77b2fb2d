// What canberra.cl and canberra_finite.cl keep for a pair.

typedef struct {
  Sum sum;
  tally dropped;
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void fold(State* state) { fold_sum(&state->sum); }
