// Sums and means, as accurate as base R's in extended precision.
//
// Integers are summed exactly. Reals use compensated summation (Knuth's TwoSum), and values so
// large that the sum might overflow on the way are summed apart, scaled down, with the infinities
// and NaNs.
//
// Options  VARIANT: 1 for the mean.

#if IS_REAL(X)

#define COUNTERPART_STATE(state) (state).count = 1

#define SHRINK LITERAL(X, 0x1p-48)
// Neither large nor missing. A double's exponent tells, which spares the busiest unit.
#if RANK(X) == RANK_double
#define IS_MODEST(value) (((int)(as_long(value) >> 32) & INT_MAX) < (1023 + 970) << 20)
#else
#define IS_MODEST(value) (fabs(value) < 0x1p80f)
#endif

typedef struct {
  X sum, compensation, large;
  long count;
} State;

// For runs of values: whether add() and finish() take their short ways, and a statement that
// changes nothing then, but lets the compiler know.
#define IS_ORDINARY(state, value) (IS_MODEST(value) & ((state).large == 0))
#define MARK_ORDINARY(state) (state).large = 0

INLINE void two_sum(State* state, X value) {
  const X sum = state->sum + value;
  const X share = sum - state->sum;
  state->compensation += (state->sum - (sum - share)) + (value - share);
  state->sum = sum;
}

// NA wins over NaN, in any order.
INLINE X add_large(X total, X value) {
  if (CAT(is_na_, X)(total)) return total;
  return CAT(is_na_, X)(value) ? value : total + value;
}

INLINE void add_modest(State* state, X value) {
  two_sum(state, value);
  ++state->count;
}

INLINE void add(State* state, X value, X weight, long index, bool na_rm) {
  if (IS_MODEST(value)) {
    add_modest(state, value);
  } else if (!na_rm || value == value) {
    state->large = add_large(state->large, value != value ? value : value * SHRINK);
    ++state->count;
  }
}

INLINE void merge(State* state, State other) {
  const X compensation = state->compensation + other.compensation;
  state->compensation = 0;
  two_sum(state, other.sum);
  two_sum(state, compensation);
  state->large = add_large(state->large, other.large);
  state->count += other.count;
}

INLINE OUT finish(State state) {
  if (state.large != state.large) return state.large;
  const X count = VARIANT ? state.count : 1;
  if (state.large != 0) return DIVIDE(state.large + state.sum * SHRINK, count) / SHRINK;
  const X mean = state.sum / count;
  return mean + (fma(-mean, count, state.sum) + state.compensation) / count;
}

#else

typedef struct {
  long sum, count, missing;
} State;

INLINE void add(State* state, X value, X weight, long index, bool na_rm) {
  const bool missing = IS_MISSING(X, value);
  state->sum += missing ? 0 : value;
  state->count += !missing;
  state->missing |= missing && !na_rm;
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
#if VARIANT
  return DIVIDE((OUT)state.sum, (OUT)state.count);
#else
  return (OUT)state.sum;
#endif
}

#endif

INLINE State start(void) {
  const State state = {0};
  return state;
}
