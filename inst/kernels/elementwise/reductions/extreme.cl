// The least or greatest value, or the position of its first occurrence.
//
// Options  VARIANT: 0 for the minimum, 1 for the maximum; 2 and 3 for their positions, from 1.
// Edges    NA wins over NaN, and both over numbers. Without any value the result is NA.

// Negation, which keeps NA.
#if RANK(X) == RANK_double
#define COUNTERPART_VALUE(value) as_double(as_long(value) ^ LONG_MIN)
#elif RANK(X) == RANK_float
#define COUNTERPART_VALUE(value) as_float(as_int(value) ^ INT_MIN)
#else
#define COUNTERPART_VALUE(value) as_int(0u - as_uint(value))
#endif
#define COUNTERPART_STATE(state) (state).value = COUNTERPART_VALUE((state).value)

typedef struct {
  X value;
  long index;  // Negative until there is a value.
} State;

INLINE State start(void) {
  const State state = {NA(X), -1};
  return state;
}

INLINE int precedence(State state) {
  return state.index < 0 ? 0 : 1 + IS_MISSING(X, state.value) + CAT(is_na_, X)(state.value);
}

INLINE void merge(State* state, State other) {
  const bool beyond = VARIANT % 2 ? other.value > state->value : other.value < state->value;
  const bool earlier = other.value == state->value && other.index < state->index;
  const int lead = precedence(other) - precedence(*state);
  if (lead > 0 || (lead == 0 && (beyond || earlier))) *state = other;
}

INLINE void add(State* state, X value, X weight, long index, bool na_rm) {
  // Indices only grow, so most values end here.
  if (IS_REAL(X) && (VARIANT % 2 ? value <= state->value : value >= state->value)) return;
  const State one = {value, index};
  if (!na_rm || !IS_MISSING(X, value)) merge(state, one);
}

INLINE OUT finish(State state) {
  return state.index < 0 ? NA(OUT) : VARIANT >= 2 ? (OUT)(state.index + 1) : (OUT)state.value;
}
