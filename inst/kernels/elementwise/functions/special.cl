// Ratios of gamma functions: beta, choose and the parts of densities. Needs statistical.cl.
//
// Large logarithms of gamma functions are never subtracted. Stirling's formula cancels them on
// paper, and leaves its own small error and a deviance (Loader, "Fast and accurate computation of
// binomial probabilities", 2000).

// Stirling's series has the coefficients B(2k) / (2k (2k - 1)), and is exact enough from here.
#define STIRLING_FROM (RANK(WORK) == RANK_double ? 10 : 3)
#define STIRLING_TERMS 8
__constant WORK stirling_coefficients[STIRLING_TERMS] = {
    K(8.3333333333333333e-2),  K(-2.7777777777777778e-3), K(7.9365079365079365e-4),
    K(-5.9523809523809524e-4), K(8.4175084175084175e-4),  K(-1.9175269175269175e-3),
    K(6.4102564102564103e-3),  K(-2.9550653594771242e-2)};

INLINE WORK stirling_series(WORK x) {
  const WORK u = 1 / x;
  WORK sum = 0;
  for (int k = STIRLING_TERMS - 1; k >= 0; --k) sum = fma(sum, u * u, stirling_coefficients[k]);
  return sum * u;
}

// stirling_series(x + step) - stirling_series(x), by Horner's rule for a divided difference.
INLINE WORK stirling_change(WORK x, WORK step) {
  const WORK u = 1 / x, v = 1 / (x + step);
  WORK sum = 0, slope = 0;
  for (int k = STIRLING_TERMS - 1; k >= 0; --k) {
    slope = fma(slope, v * v, sum);
    sum = fma(sum, u * u, stirling_coefficients[k]);
  }
  return -step * u * v * (sum + slope * v * (u + v));
}

// log(a / b), also where the quotient would leave the range of normal numbers.
INLINE WORK log_quotient(WORK a, WORK b) {
  const WORK quotient = a / b;
  return isnormal(quotient) ? log(quotient) : log(a) - log(b);
}

// lgamma(x) - ((x - 1/2) log(x) - x + log(2 pi) / 2), for x > 0.
ROUTINE WORK stirling_error(WORK x) {
  if (x >= STIRLING_FROM) return stirling_series(x);
  const int steps = STIRLING_FROM - (int)x;
  const WORK shifted = x + steps, inverse = 1 / shifted;
  WORK product = 1;
  for (int k = 1; k <= steps; ++k) product *= (x + k) * inverse;
  return stirling_series(shifted) + (x + K(0.5)) * log_quotient(shifted, x) - steps - log(product);
}

// log(gamma(x + step) / gamma(x) * scale^step), for a step up to about 10. The error shrinks with
// the step.
ROUTINE WORK log_rising(WORK x, WORK step, WORK scale) {
  WORK first = 0;  // The logarithm of the recurrence's first factor, which may be huge.
  if (x < 1) {
    first = x < step ? log_quotient(x + step, x) : log1p(step / x);
    x += 1;
  }
  WORK product = 1, excess = 0;  // The other factors come to 1 + excess / product.
  for (; x < STIRLING_FROM; x += 1) {
    excess = fma(excess, x + step, product * step);
    product *= x;
  }
  const WORK scaled = (x + step) * scale;
  const WORK power = scale < WORK_MIN ? log(x + step) + log(scale) : log(scaled);
  const WORK ratio = step / x;
  const WORK growth = ratio < WORK_EPSILON ? -ratio / 2 : (x - K(0.5)) * log1p(ratio) - step;
  return growth + step * power + stirling_change(x, step) - log1p(excess / product) - first;
}

// lgamma(1 + x), for x up to about 10.
INLINE WORK log_factorial(WORK x) { return x == 1 ? 0 : log_rising(1, x, 1); }

// x log(x / mean) + mean - x, for the mean size * rate. `gap` is x - mean, which the caller knows
// better than a subtraction would.
ROUTINE WORK deviance_term(WORK x, WORK size, WORK rate, WORK gap) {
  const WORK mean = size * rate;
  const WORK v = gap / 2 / (x / 2 + mean / 2);
  if (!(fabs(v) < K(0.5))) {
    return x * (isnormal(mean) ? log_quotient(x, mean) : log_quotient(x, size) - log(rate)) - gap;
  }
  // The logarithm is 2 atanh(v).
  WORK sum = 0;
  UNROLL for (int odd = RANK(WORK) == RANK_double ? 53 : 25; odd > 1; odd -= 2) {
    sum = (sum + K(1.0) / odd) * (v * v);
  }
  return v * (gap + x * (2 * sum));
}

ROUTINE WORK log_beta(WORK a, WORK b) {
  const WORK small = fmin(a, b), large = fmax(a, b);
  if (small <= 0) return small < 0 ? NAN : INFINITY;
  if (isinf(large)) return -INFINITY;
  if (a == 1 || b == 1) return -log(a * b);
  if (small < STIRLING_FROM) {
    return log_factorial(small) - log(small) - log_rising(large, small, 1);
  }
  const WORK growth = log1p(small / large);
  return LOG_ROOT_2_PI - log(small) / 2 + stirling_series(small) - stirling_change(large, small) -
         small * (log(large / small) + growth) - (large - K(0.5)) * growth;
}
STATISTICAL(lbeta, log_beta(a, b))
STATISTICAL(beta, exp(log_beta(a, b)))

// choose(n, k) for a whole k, or the logarithm of its size.
ROUTINE WORK binomial_coefficient(WORK n, WORK k, bool as_log) {
  if (k < 1) return certainty(k == 0, as_log);
  if (k == 1 && as_log) return log(fabs(n));
  const bool whole = !is_fractional(n);
  WORK sign = 1;
  if (n < 0 && (as_log || k >= 30)) {
    sign = fmod(k, 2) == 0 ? 1 : -1;
    n = k - n - 1;
  }
  const bool is_short = k < 30 && !as_log;
  if (n >= 0 && !is_fractional(n) && (!is_short || (n >= k && n - k < k))) {
    n = rint(n);
    if (n < k) return certainty(false, as_log);
    if (isinf(k)) return NAN;
    k = fmin(k, n - k);
    if (k == 0) return as_log ? 0 : sign;
    if (k == 1 && as_log) return log(n);
  }
  if (k < 30 && !as_log) {
    WORK product = 1;
    for (int j = 1; j <= k; ++j) product *= DIVIDE(n - (j - 1), (WORK)j);
    return sign * (whole ? rint(product) : product);
  }
  // Beyond the last positive factor, by the reflection formula.
  const bool reflected = n < k - 1;
  const WORK logarithm = log_beta(reflected ? k - n : n - k + 1, reflected ? n + 1 : k + 1);
  const WORK size = reflected ? logarithm + log(fabs(sinpi(n)) / PI) : -logarithm - log1p(n);
  if (as_log) return size;
  if (reflected && fmod(k - floor(n), 2) == 0) sign = -sign;
  return sign * (whole ? rint(exp(size)) : exp(size));
}
STATISTICAL(choose, binomial_coefficient(a, rint(b), false))
STATISTICAL(lchoose, binomial_coefficient(a, rint(b), true))

STATISTICAL(atan2, atan2(a, b))
