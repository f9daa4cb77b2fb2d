// Element-wise functions whose results are real, with R's values at their edges.

// Not through DEFINE, because a driver may have made the name a macro.
#define BUILT_IN(name) \
  INLINE WORK op_##name(WORK a, WORK b, WORK c, bool* warn) { return name(a); }
BUILT_IN(sqrt)
BUILT_IN(floor)
BUILT_IN(trunc)
BUILT_IN(exp)
BUILT_IN(expm1)
BUILT_IN(log)
BUILT_IN(log1p)
BUILT_IN(cos)
BUILT_IN(sin)
BUILT_IN(tan)
BUILT_IN(cospi)
BUILT_IN(sinpi)
BUILT_IN(acos)
BUILT_IN(asin)
BUILT_IN(atan)
BUILT_IN(cosh)
BUILT_IN(sinh)
BUILT_IN(tanh)
BUILT_IN(acosh)
BUILT_IN(asinh)
BUILT_IN(atanh)

#if RANK(WORK) == RANK_double
#define EXACT_BELOW 0x1p53
#define DIGITS 15
#define MAX_10_EXP 308
#else
#define EXACT_BELOW 0x1p24f
#define DIGITS 7
#define MAX_10_EXP 38
#endif
#define PI K(3.14159265358979323846)

DEFINE(lgamma) { return isinf(a) ? INFINITY : lgamma(a); }  // Rusticl keeps the sign.
DEFINE(ceiling) { return ceil(a); }
DEFINE(sign) { return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a; }

// Exact as long as the result can be.
INLINE WORK integer_power(WORK base, int exponent) {
  WORK product = 1;
  for (; exponent > 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) product *= base;
  }
  return product;
}

DEFINE(power) {
  if (b == 2) return a * a;
  if (a == 1 || b == 0) return 1;
  if (a == 0) return b > 0 ? 0 : b < 0 ? INFINITY : b;
  if (a < 0 && (isinf(b) || b != floor(b))) return NAN;
  // pow() may miss a whole result by a unit in the last place.
  if (a == floor(a) && b == floor(b) && fabs(b) < 64) {
    const WORK product = integer_power(a, (int)fabs(b));
    if (fabs(product) <= EXACT_BELOW) return b > 0 ? product : DIVIDE(K(1.0), product);
  }
  return b == K(0.5) ? sqrt(a) : pow(a, b);
}

// Whole for a power of the base, which scripts rely on when they count digits.
INLINE WORK snapped_log(WORK a, WORK base, WORK estimate) {
  const WORK whole = rint(estimate);
  if (!(fabs(whole) < 64 && fabs(estimate - whole) < K(1e-4))) return estimate;
  const WORK power = integer_power(base, (int)fabs(whole));
  return (whole < 0 ? DIVIDE(K(1.0), power) : power) == a ? whole : estimate;
}

DEFINE(log2) { return snapped_log(a, 2, log2(a)); }
DEFINE(log10) { return snapped_log(a, 10, log10(a)); }
DEFINE(log_base) {
  return b == 2    ? op_log2(a, b, c, warn)
         : b == 10 ? op_log10(a, b, c, warn)
                   : DIVIDE(log(a), log(b));
}

DEFINE(tanpi) {
  const WORK rest = fabs(a - rint(a));
  if (rest == K(0.25)) return copysign((WORK)1, a - rint(a));
  return rest == K(0.5) ? NAN : sinpi(a) / cospi(a);
}

DEFINE(gamma) {
  if (a != floor(a) || a > 23) return tgamma(a);
  WORK product = a > 0 ? 1 : NAN;
  for (int factor = 2; factor < a; ++factor) product *= factor;
  return product;
}

// Both use the reflection formula below 0, the recurrence up to 12, and the asymptotic series
// there.
DEFINE(digamma) {
  if (a <= 0 && a == floor(a)) return NAN;
  WORK sum = a < 0 ? -PI * cospi(a) / sinpi(a) : 0;
  WORK x = a < 0 ? 1 - a : a;
  for (; x < 12; x += 1) sum -= 1 / x;
  const WORK s = 1 / (x * x);
  const WORK tail = 1 / K(240.0) - s * (1 / K(132.0) - s * (691 / K(32760.0) - s / 12));
  return sum + log(x) - K(0.5) / x -
         s * (1 / K(12.0) - s * (1 / K(120.0) - s * (1 / K(252.0) - s * tail)));
}

DEFINE(trigamma) {
  if (a <= 0 && a == floor(a)) return INFINITY;
  WORK sum = 0;
  WORK x = a < 0 ? 1 - a : a;
  for (; x < 12; x += 1) sum += 1 / (x * x);
  const WORK s = 1 / (x * x);
  const WORK tail = 1 / K(30.0) - s * (5 / K(66.0) - s * (691 / K(2730.0) - s * 7 / 6));
  sum += 1 / x + s / 2 + s / x * (1 / K(6.0) - s * (1 / K(30.0) - s * (1 / K(42.0) - s * tail)));
  return a < 0 ? PI * PI / (sinpi(a) * sinpi(a)) - sum : sum;
}

// x 10^tens, in two steps where one would overflow.
INLINE WORK times_power_of_ten(WORK x, int tens) {
  const int first = min((int)abs(tens), MAX_10_EXP);
  const WORK large = integer_power(10, first);
  const WORK rest = integer_power(10, abs(tens) - first);
  return tens < 0 ? DIVIDE(DIVIDE(x, large), rest) : x * large * rest;
}

// x to this many decimals. Base R would scale a float without error, so a tie that only the float
// product makes is decided by what that product lost.
INLINE WORK to_decimals(WORK x, int decimals) {
  const WORK scaled = times_power_of_ten(x, decimals);
  WORK whole = rint(scaled);
  if (RANK(WORK) == RANK_float && fabs(scaled - whole) == K(0.5) && abs(decimals) <= 10) {
    const WORK power = integer_power(10, abs(decimals));
    const WORK lost = decimals < 0 ? fma(-scaled, power, x) : fma(x, power, -scaled);
    if (lost != 0) whole = lost > 0 ? ceil(scaled) : floor(scaled);
  }
  return times_power_of_ten(whole, -decimals);
}

// As ?round describes: the nearer of the two neighbours with b decimals, and the even one in a tie.
DEFINE(round) {
  if (MISSING(b)) return b;
  if (!isfinite(a) || a == 0 || b > MAX_10_EXP + DIGITS) return a;
  if (b < -MAX_10_EXP) return 0;
  const int decimals = floor(b + K(0.5));
  if (decimals == 0) return rint(a);
  const WORK size = fabs(a);
  if (decimals + (logb(size) + K(0.5)) * K(0.30102999566398120) > DIGITS) return a;
  if (RANK(WORK) == RANK_float) return to_decimals(a, decimals);
  const WORK scaled = times_power_of_ten(size, decimals);
  const WORK below = times_power_of_ten(floor(scaled), -decimals);
  const WORK above = times_power_of_ten(ceil(scaled), -decimals);
  const bool even = fmod(floor(scaled), 2) == 0;
  return copysign(
      size - below < above - size || (size - below == above - size && even) ? below : above, a);
}

DEFINE(signif) {
  if (MISSING(b)) return b;
  if (!isfinite(a) || a == 0 || b > 22) return a;
  const int decimals = (int)fmax(round(b), 1) - 1 - (int)floor(op_log10(fabs(a), b, c, warn));
  return to_decimals(a, decimals);
}
