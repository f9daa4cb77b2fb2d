// Products. The exponent is kept apart, so that only a result that is out of range overflows.

typedef struct {
  OUT fraction;
  long exponent;
} State;

INLINE State start(void) {
  const State state = {1, 0};
  return state;
}

INLINE State split(OUT value) {
  State state = {value, 0};
  if (isfinite(value)) {
    int exponent;
    state.fraction = frexp(value, &exponent);
    state.exponent = exponent;
  }
  return state;
}

// NA wins over NaN, in any order.
INLINE void merge(State* state, State other) {
  if (CAT(is_na_, OUT)(state->fraction)) return;
  const long exponent = state->exponent + other.exponent;
  *state = CAT(is_na_, OUT)(other.fraction) ? other : split(state->fraction * other.fraction);
  state->exponent += exponent;
}

INLINE void add(State* state, X value, X weight, long index, bool na_rm) {
  if (!na_rm || !IS_MISSING(X, value)) merge(state, split(WIDEN(X, OUT, value)));
}

INLINE OUT finish(State state) {
  if (!isfinite(state.fraction)) return state.fraction;
  return ldexp(state.fraction, (int)clamp(state.exponent, -2000L, 2000L));
}
