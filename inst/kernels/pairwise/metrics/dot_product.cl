// What the formulas that tensor cores can run share: their state is the dot product a.b.
//
// Those that can filter neighbours also define estimate(metric, product, i, j): the formula without
// the guard and the root.

// Each slice of the columns is summed apart, so that rounding does not grow with their number.
#define ADDS_SLICES

#ifdef OUT
#define ROOT_IN_FLOAT (sizeof(OUT) == sizeof(float))
#else
#define ROOT_IN_FLOAT false
#endif

typedef lanes State;

INLINE State start(void) { return 0; }

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  *state = fma(a, b, *state);
}

INLINE void fold(State* state) {}

// The result for a sum of squares, if `square` is the metric's share of `norms`, and far from
// underflow. Otherwise UNSERVED.
INLINE lanes guarded_root(const Metric* metric, lanes sum, lanes square, lanes norms) {
  const lanes least = fma(norms, (lanes)metric->parameter, (lanes)1e-280);
#if defined(__NV_CL_C_VERSION) && ROOTED && LANES == 1
  // sqrt() branches for special values, which keeps a work-item's roots from overlapping. These
  // are Newton's steps without that, and round as it does. Fewer give 58 bits, enough for a float.
  double inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(sum + 0x1p-1000));  // Finite at 0.
  double near = sum * inverse;
  if (ROOT_IN_FLOAT) {
    near = fma(fma(-near, near, sum), inverse / 2, near);
  } else {
    const double error = fma(-sum, inverse * inverse, 1.0);
    inverse = fma(fma(error, 0.375, 0.5), inverse * error, inverse);
    near = sum * inverse;
  }
  const double root = fma(fma(-near, near, sum), inverse / 2, near);
  return ((square > least) & (sum < INFINITY)) ? root : UNSERVED;
#else
  return square > least && sum < INFINITY ? take_root(metric, square > least ? sum : (lanes)1)
                                          : UNSERVED;
#endif
}
