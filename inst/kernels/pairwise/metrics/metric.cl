// What the metrics' formulas share. Each defines, for the pairs of one call to the tiled loop,
//
//   State                                    at most PairwisePlan::state_bytes a lane
//   State start()
//   void  add(metric, &state, a, b)          one column
//   void  fold(&state)
//   lanes finish(metric, state, i, j)        NaN for NA, or UNSERVED
//
// UNSERVED leaves a pair to the next, more careful pass in the metric's row of the table
// (src/pairwise/metrics.cpp). A formula that gives no NaN may say so by defining NEVER_NA.
// A result that really is -Inf is only computed again, and stands after the last pass.
//
// Options  REAL: the type that is worked in, which is also the loop's ACCUMULATED.

#define UNSERVED ((lanes)-INFINITY)
#define IS_UNSERVED(value) ((value) == -INFINITY)

// What the driver gives to every kernel that runs a formula.
#define SLICE_PARAMETERS                                                            \
  const SliceArguments slice, __global State *carry, REAL parameter,                \
      __global const REAL *restrict x_norms, __global const REAL *restrict y_norms, \
      __global const REAL *restrict captured
#define READ_METRIC \
  { (REAL) slice.columns, parameter, x_norms, y_norms, captured }

typedef struct {
  REAL columns;
  REAL parameter;  // Each formula says what it takes.
  __global const REAL* restrict x_norms;
  __global const REAL* restrict y_norms;
  __global const REAL* restrict captured;  // For traced.cl.
} Metric;

// A sum of terms that are not negative. In double it is the plain sum of stats::dist. In float,
// fold() moves the recent terms to a total and keeps what that loses, so that the error does not
// grow with the number of columns (blocked, compensated summation).
typedef struct {
  lanes recent;
#if RANK(REAL) == RANK_float
  lanes total;
#endif
} Sum;

#if RANK(REAL) == RANK_float
INLINE void fold_sum(Sum* sum) {
  const lanes total = sum->total + sum->recent;
  sum->recent = isinf(total) ? (lanes)0 : sum->recent - (total - sum->total);
  sum->total = total;
}
INLINE lanes sum_value(Sum sum) { return sum.total + sum.recent; }
#else
INLINE void fold_sum(Sum* sum) {}
INLINE lanes sum_value(Sum sum) { return sum.recent; }
#endif

// Scales a sum up for the columns that were dropped, in the operations of stats::dist. If all
// were, 0 / 0 gives NaN.
INLINE lanes scale_for_dropped(const Metric* metric, lanes sum, tally dropped) {
  const lanes columns = metric->columns;
  return DIVIDE(sum, DIVIDE(columns - CONVERT_LANES(REAL, dropped), columns));
}

// A lane at a time, because PoCL 3.1's pow() of a vector gives wrong values.
INLINE lanes power_of(lanes base, REAL exponent) {
  REAL each[LANES];
  STORE_LANES(base, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) each[lane] = pow(each[lane], exponent);
  return LOAD_LANES(each);
}

// Options  POWER: a whole number up to 16, or 0 for the metric's parameter.
INLINE lanes raise(const Metric* metric, lanes base) {
#if POWER == 0
  return fractional_power(base, metric->parameter);
#else
  lanes product = base;
  UNROLL for (int factor = 1; factor < POWER; ++factor) product *= base;
  return product;
#endif
}

// Options  ROOTED: whether the result is the root of the sum of powers, or that sum.
INLINE lanes take_root(const Metric* metric, lanes sum) {
#if !ROOTED || POWER == 1
  return sum;
#elif POWER == 2
  return sqrt(sum);
#else
  return power_of(sum, 1 / metric->parameter);
#endif
}
