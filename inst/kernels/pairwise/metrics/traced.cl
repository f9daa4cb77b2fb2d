// A metric that is given as a function of two rows. src/pairwise/formula.cpp puts before this file
// those of elementwise/functions, and for a single pair
//
//   void find_terms(a, b, leading, captured, column, terms)   what the accumulators take
//   REAL combine(reduced, captured, columns, totals)          the result, from them
//   ACCUMULATORS, FOR_ACCUMULATORS(DO)                        DO(number, kind, na_rm) for each
//
// Layout   With LEAN, the norms are the rows' totals: see packing.cl.
// Options  LEAN: whether to serve only rows that are finite and not negative.
//          DROPS_MISSING: whether to leave out a column in which either row has NA.
//          HAS_VECTORS: whether `captured` has values for each column.
//          VECTORISES: whether the steps are so simple that the compiler can vectorise them.
//          LEADING: the first columns, which hold statistics of the rows and are not reduced.
//          Bit k of LEADING_OF_B says whether the k-th is wanted of b, or else of a.
// Edges    As in R, NA makes a reduction NA without na_rm, and the greatest of nothing is -Inf.

#if VECTORISES && LANES > 1
#define FOR_LANES \
  _Pragma("clang loop vectorize(enable) unroll(disable)") for (int lane = 0; lane < LANES; ++lane)
#else
#define FOR_LANES _Pragma("nounroll") for (int lane = 0; lane < LANES; ++lane)
#endif

// An extreme uses only `recent`.
typedef struct {
  Sum accumulators[ACCUMULATORS];
#if LEADING
  lanes leading[LEADING];
#endif
#if HAS_VECTORS || LEADING
  int column;
#endif
} State;

#define START_summed 0
#define START_greatest (-INFINITY)
#define START_least INFINITY
#define TAKE_summed(so_far, term, na_rm) \
  (na_rm ? (term == term ? so_far + term : so_far) : so_far + term)
#define TAKE_extreme(so_far, term, wins, na_rm) \
  (na_rm ? (wins ? term : so_far) : (wins || term != term ? term : so_far))
#define TAKE_greatest(so_far, term, na_rm) TAKE_extreme(so_far, term, term > so_far, na_rm)
#define TAKE_least(so_far, term, na_rm) TAKE_extreme(so_far, term, term < so_far, na_rm)
#define FOLDS_summed 1
#define FOLDS_greatest 0
#define FOLDS_least 0

INLINE State start(void) {
  State state = {0};
#define START(k, kind, na_rm) state.accumulators[k].recent = START_##kind;
  FOR_ACCUMULATORS(START)
  return state;
}

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
#if HAS_VECTORS || LEADING
  const int column = state->column++ - LEADING;
#else
  const int column = 0;
#endif
  REAL left[LANES], right[LANES], statistics[LEADING + 1][LANES], terms[ACCUMULATORS][LANES];
#if LEADING
  if (column < 0) {
    UNROLL for (int k = 0; k < LEADING; ++k) {
      if (column + LEADING == k) state->leading[k] = (LEADING_OF_B >> k & 1) != 0 ? b : a;
    }
    return;
  }
  UNROLL for (int k = 0; k < LEADING; ++k) STORE_LANES(state->leading[k], statistics[k]);
#endif
  STORE_LANES(a, left);
  STORE_LANES(b, right);
  FOR_LANES {
    REAL found[ACCUMULATORS] = {0}, leading[LEADING + 1];
    UNROLL for (int k = 0; k < LEADING; ++k) leading[k] = statistics[k][lane];
    find_terms(left[lane], right[lane], leading, metric->captured, column, found);
    UNROLL for (int k = 0; k < ACCUMULATORS; ++k) terms[k][lane] = found[k];
  }
#define TAKE(k, kind, na_rm)                                                                     \
  {                                                                                              \
    const lanes before = state->accumulators[k].recent, term = LOAD_LANES(terms[k]);             \
    const lanes after = TAKE_##kind(before, term, na_rm);                                        \
    state->accumulators[k].recent = DROPS_MISSING ? (a == a && b == b ? after : before) : after; \
  }
  FOR_ACCUMULATORS(TAKE)
}

INLINE void fold(State* state) {
#define FOLD(k, kind, na_rm) \
  if (FOLDS_##kind) fold_sum(state->accumulators + k);
  FOR_ACCUMULATORS(FOLD)
}

INLINE lanes finish(const Metric* metric, State state, int i, int j) {
  const lanes both = LEAN ? LOAD_LANES(metric->x_norms + i) + metric->y_norms[j] : (lanes)0;
  REAL values[ACCUMULATORS][LANES], totals[LANES], results[LANES];
  UNROLL for (int k = 0; k < ACCUMULATORS; ++k) {
    STORE_LANES(sum_value(state.accumulators[k]), values[k]);
  }
  STORE_LANES(both, totals);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) {
    REAL reduced[ACCUMULATORS];
    UNROLL for (int k = 0; k < ACCUMULATORS; ++k) reduced[k] = values[k][lane];
    results[lane] = combine(reduced, metric->captured, metric->columns, totals[lane]);
  }
  return both < INFINITY ? LOAD_LANES(results) : UNSERVED;
}
