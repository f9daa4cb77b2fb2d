// Binary distance: among the columns where a or b is not zero, the share where only one is.
//
// Layout   The operands hold 0, 1, or NaN for a value that is not finite.
// Options  DROPS_COLUMNS: whether there may be a NaN, which drops its column.
// Edges    With columns left but all of them zero, the distance is 0.

typedef struct {
  tally one, both, used;
} State;

INLINE State start(void) {
  const State state = {0};
  return state;
}

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  const lanes set = a + b;
  COUNT(state->one, set == 1);
  COUNT(state->both, set == 2);
  if (DROPS_COLUMNS) COUNT(state->used, set == set);
}

INLINE void fold(State* state) {}

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  const lanes either = CONVERT_LANES(REAL, state.one + state.both);
  const lanes share = DIVIDE(CONVERT_LANES(REAL, state.one), fmax(either, (lanes)1));
#if DROPS_COLUMNS
  return state.used == 0 ? (lanes)NAN : share;
#else
  return share;
#endif
}
