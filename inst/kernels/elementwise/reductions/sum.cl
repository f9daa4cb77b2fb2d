// Sums and means, as accurate as base R's in extended precision.
//
// Integers are summed exactly. Reals keep what each addition loses, and values so large that the
// sum might overflow on the way are summed apart, scaled down, with the infinities and NaNs.
//
// Options  VARIANT: 1 for the mean.

#if IS_REAL(X)

#define SHRINK LITERAL(X, 0x1p-48)
#if RANK(X) == RANK_double
#define LARGE 0x1p970
#else
#define LARGE 0x1p80f
#endif

typedef struct {
  X sum, lost, large;
  long count;
} State;

INLINE void add_exactly(State* state, X value) {
  const X sum = state->sum + value;
  const X share = sum - state->sum;
  state->lost += (state->sum - (sum - share)) + (value - share);
  state->sum = sum;
}

// NA wins over NaN, in any order.
INLINE X add_large(X total, X value) {
  if (CAT(is_na_, X)(total)) return total;
  return CAT(is_na_, X)(value) ? value : total + value;
}

INLINE void add(State* state, X value, X weight, long index, bool skip) {
  if (fabs(value) < LARGE) {
    add_exactly(state, value);
  } else if (skip && value != value) {
    return;
  } else {
    state->large = add_large(state->large, value != value ? value : value * SHRINK);
  }
  ++state->count;
}

INLINE void merge(State* state, State other) {
  const X lost = state->lost + other.lost;
  state->lost = 0;
  add_exactly(state, other.sum);
  add_exactly(state, lost);
  state->large = add_large(state->large, other.large);
  state->count += other.count;
}

INLINE OUT finish(State state) {
  if (state.large != state.large) return state.large;
  const X count = VARIANT ? state.count : 1;
  if (state.large != 0) return (state.large + state.sum * SHRINK) / count / SHRINK;
  const X mean = state.sum / count;
  return mean + (fma(-mean, count, state.sum) + state.lost) / count;
}

#else

typedef struct {
  long sum, count, missing;
} State;

INLINE void add(State* state, X value, X weight, long index, bool skip) {
  const bool missing = IS_MISSING(X, value);
  state->sum += missing ? 0 : value;
  state->count += !missing;
  state->missing |= missing && !skip;
}

INLINE void merge(State* state, State other) {
  state->sum += other.sum;
  state->count += other.count;
  state->missing |= other.missing;
}

// A sum that an integer result cannot hold is NA.
INLINE OUT finish(State state) {
  const bool overflows = !IS_REAL(OUT) && sizeof(OUT) == 4 && abs(state.sum) > INT_MAX;
  if (state.missing || overflows) return NA(OUT);
  return VARIANT ? (OUT)state.sum / (OUT)state.count : (OUT)state.sum;
}

#endif

INLINE State start(void) {
  const State state = {0};
  return state;
}
