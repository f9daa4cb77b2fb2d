// The regularised incomplete gamma and beta functions. Needs special.cl and normal.cl.
//
// Each gives the logarithm of one tail, so that nothing underflows. Where that tail is near 1 the
// logarithm is right to its last digits, and so the other tail follows from it.
//
//   A shape below 1, near its end   a power series
//   Large shapes, near the mean     Temme's uniform expansion about the normal distribution
//   Elsewhere                       a continued fraction, for beta in the form of DiDonato and
//                                   Morris (ACM TOMS 18, 1992)
//
// None takes more than some 100 terms, whatever the shapes.

#define UNIFORM_FROM_SHAPE 100
#define UNIFORM_TO_DEVIANCE K(4.5)  // Three standard deviations.
#define UNIFORM_TERMS (RANK(WORK) == RANK_double ? 16 : 8)
#define MOST_TERMS 400

typedef struct {
  WORK logarithm;
  bool upper;
} Tail;

INLINE Tail new_tail(WORK logarithm, bool upper) {
  const Tail tail = {logarithm > 0 ? 0 : logarithm, upper};
  return tail;
}

INLINE WORK tail_probability(Tail tail, bool upper, bool as_log) {
  if (tail.upper == upper) return from_log(tail.logarithm, as_log);
  return as_log ? log1m_exp(tail.logarithm) : 0 - expm1(tail.logarithm);
}

// A place x in the beta distribution of shapes a and b. Whoever makes one computes y = 1 - x and
// gap = a - (a + b) x without cancellation.
typedef struct {
  WORK a, b, x, y, gap;
} BetaPoint;

INLINE BetaPoint beta_point(WORK a, WORK b, WORK x) {
  const WORK sum = a + b;
  const WORK lost = fmin(a, b) - (sum - fmax(a, b));
  const BetaPoint point = {a, b, x, 1 - x, fma(-sum, x, a) - lost * x};
  return point;
}

// The point at which x / y = u / v. `relative_gap` is gap / (a y).
INLINE BetaPoint beta_point_at_odds(WORK a, WORK b, WORK u, WORK v, WORK relative_gap) {
  const WORK odds = fmin(u, v) / fmax(u, v);
  const WORK larger = 1 / (1 + odds), smaller = odds * larger;
  const WORK x = u < v ? smaller : larger, y = u < v ? larger : smaller;
  const BetaPoint point = {a, b, x, y,
                           fabs(relative_gap) < 1 ? a * y * relative_gap : a * y - b * x};
  return point;
}

INLINE WORK beta_deviance(BetaPoint p) {
  return deviance_term(p.a, p.a + p.b, p.x, p.gap) + deviance_term(p.b, p.a + p.b, p.y, -p.gap);
}

INLINE WORK beta_stirling_error(BetaPoint p) {
  return stirling_error(p.a) + stirling_error(p.b) - stirling_error(p.a + p.b);
}

// log(x^a y^b / beta(a, b)), and its limit log(x^a exp(-x) / gamma(a)).
INLINE WORK beta_log_kernel(BetaPoint p, WORK deviance, WORK stirling) {
  const WORK small = fmin(p.a, p.b);
  return log(small / (1 + small / fmax(p.a, p.b))) / 2 - LOG_ROOT_2_PI - stirling - deviance;
}

INLINE WORK gamma_log_kernel(WORK a, WORK deviance, WORK stirling) {
  return log(a) / 2 - LOG_ROOT_2_PI - stirling - deviance;
}

// With s^2 / 2 for the deviance and u for the standardised variable, the density of s is the normal
// one times s / u, over exp(stirling). As u u' = s (1 + skew u - curve u^2), the Taylor series of
// u / s, its square and its inverse follow by recurrence. The last is integrated term by term.
ROUTINE WORK uniform_log_tail(WORK deviance, WORK stirling, WORK skew, WORK curve) {
  const WORK z = sqrt(2 * deviance);
  WORK ratio[UNIFORM_TERMS], square[UNIFORM_TERMS], inverse[UNIFORM_TERMS];
  ratio[0] = square[0] = inverse[0] = 1;
  WORK boundary = standard_density(z);
  WORK earlier = standard_upper(z), moment = boundary;
  WORK sum = earlier;
  UNROLL for (int n = 1; n < UNIFORM_TERMS; ++n) {
    square[n] = (skew * ratio[n - 1] - (n > 1 ? curve * square[n - 2] : 0)) * (K(2.0) / (n + 2));
    WORK cross = 0, mixed = 0;
    UNROLL for (int k = 1; k < UNIFORM_TERMS; ++k) {
      if (k >= n) continue;
      cross = fma(ratio[k], ratio[n - k], cross);
      mixed = fma(ratio[k], inverse[n - k], mixed);
    }
    ratio[n] = (square[n] - cross) / 2;
    inverse[n] = -ratio[n] - mixed;
    sum = fma(inverse[n], moment, sum);
    boundary *= z;
    const WORK next = boundary + n * earlier;
    earlier = moment;
    moment = next;
  }
  return log(sum) - stirling;
}

// A continued fraction that is summed forwards, by Steed's method.
typedef struct {
  WORK value, change, divisor;
} Fraction;

INLINE Fraction new_fraction(WORK first) {
  const Fraction fraction = {first, 0, 0};
  return fraction;
}

// Adds level m, from 1, and says whether that still mattered.
INLINE bool extend_fraction(Fraction* f, int m, WORK numerator, WORK denominator) {
  const WORK carried = numerator * f->divisor;
  f->divisor = 1 / (denominator + carried);
  f->change = (m == 1 ? numerator : -carried * f->change) * f->divisor;
  f->value += f->change;
  return fabs(f->change) > WORK_EPSILON * fabs(f->value) && m < MOST_TERMS;
}

// The kernel over the lower tail. With x = 0 and a finite `bx`, for b x, it is that of gamma.
ROUTINE WORK lower_fraction(WORK a, WORK bx, WORK x, WORK y, WORK gap) {
  Fraction fraction = new_fraction(a / (a + 1) * (gap + 1));
  WORK before = 1 / (a + 1);
  for (int m = 1;; ++m) {
    const WORK after = 1 / (a + (2 * m + 1));
    const WORK shared = (bx - m * x) * before * m;
    const WORK numerator = (a + (m - 1)) * before * ((a + (m - 1)) * x + bx) * shared;
    const WORK denominator = m + shared + (a + m) * after * (gap + 1 + m * (1 + y));
    if (!extend_fraction(&fraction, m, numerator, denominator)) return fraction.value;
    before = after;
  }
}

// The kernel over gamma's upper tail, by Legendre's fraction.
ROUTINE WORK upper_fraction(WORK a, WORK excess) {
  Fraction fraction = new_fraction(excess + 1);
  for (int m = 1;; ++m) {
    if (!extend_fraction(&fraction, m, m * (a - m), excess + (2 * m + 1))) return fraction.value;
  }
}

// The lower tail over its leading term, for a < 1, as a logarithm. It serves gamma in the same way.
ROUTINE WORK small_shape_series(WORK a, WORK bx, WORK x) {
  WORK sum = 0, term = 1;
  for (int n = 1; n < MOST_TERMS; ++n) {
    term *= x - bx / n;
    sum += term / (a + n);
    if (fabs(term) <= WORK_EPSILON * fabs(sum)) break;
  }
  return log1p(a * sum);
}

ROUTINE Tail incomplete_gamma(WORK a, WORK x) {
  if (x == 0 || isinf(x) || isinf(a)) return new_tail(-INFINITY, isinf(x));
  if (a < 1 && x < K(1.5)) {
    return new_tail(a * log(x) - log_factorial(a) + small_shape_series(a, x, 0), false);
  }
  const WORK deviance = deviance_term(a, 1, x, a - x), stirling = stirling_error(a);
  const bool upper = x - a > K(0.5);
  if (a >= UNIFORM_FROM_SHAPE && deviance < UNIFORM_TO_DEVIANCE) {
    return new_tail(uniform_log_tail(deviance, stirling, (x > a ? 1 : -1) / sqrt(a), 0), x > a);
  }
  const WORK fraction = upper ? upper_fraction(a, x - a) : lower_fraction(a, x, 0, 1, a - x);
  return new_tail(gamma_log_kernel(a, deviance, stirling) - log(fraction), upper);
}

// For finite, positive shapes.
ROUTINE Tail incomplete_beta(BetaPoint p) {
  if (p.x == 0 || p.y == 0) return new_tail(-INFINITY, p.y == 0);
  // The fraction converges quickly up to x = (a + 1) / (a + b + 2).
  const bool large = fmin(p.a, p.b) >= UNIFORM_FROM_SHAPE;
  const bool upper = p.gap < (large ? 0 : p.x - p.y);
  const BetaPoint mirrored = {p.b, p.a, p.y, p.x, -p.gap};
  if (upper) p = mirrored;
  if (p.a < 1) {
    const WORK leading = log_rising(p.b, p.a, p.x) - log_factorial(p.a);
    return new_tail(leading + small_shape_series(p.a, p.b * p.x, p.x), upper);
  }
  const WORK deviance = beta_deviance(p), stirling = beta_stirling_error(p);
  if (large && deviance < UNIFORM_TO_DEVIANCE) {
    const WORK left = sqrt(p.b / (p.a + p.b) / p.a), right = sqrt(p.a / (p.a + p.b) / p.b);
    return new_tail(uniform_log_tail(deviance, stirling, right - left, left * right), upper);
  }
  const WORK fraction = lower_fraction(p.a, p.b * p.x, p.x, p.y, p.gap);
  return new_tail(beta_log_kernel(p, deviance, stirling) - log(fraction), upper);
}
