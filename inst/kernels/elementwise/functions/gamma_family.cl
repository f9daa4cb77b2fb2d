// The gamma, chi-squared and Poisson distributions, with R's values at their edges. Needs
// incomplete.cl.

// For a positive shape and 0 < x < Inf.
INLINE WORK log_gamma_kernel_at(WORK shape, WORK x) {
  if (isinf(shape)) return -INFINITY;
  return gamma_log_kernel(shape, deviance_term(shape, 1, x, shape - x), stirling_error(shape));
}

ROUTINE WORK gamma_log_density(WORK x, WORK shape, WORK scale) {
  if (shape < 0 || scale <= 0) return NAN;
  if (x < 0) return -INFINITY;
  if (x == 0) return shape < 1 ? INFINITY : shape > 1 ? -INFINITY : -log(scale);
  const WORK z = DIVIDE(x, scale);
  if (shape == 0 || !isfinite(z)) return -INFINITY;
  if (shape == 1) return -z - log(scale);
  if (z == 0) return -INFINITY;
  if (shape > 2) return log_gamma_kernel_at(shape, z) - log(x);
  return (shape - 1) * log(z) - z + log_quotient(shape, scale) - log_factorial(shape);
}

INLINE WORK gamma_density(WORK x, WORK shape, WORK scale, bool as_log) {
  return from_log(gamma_log_density(x, shape, scale), as_log);
}
DENSITY(dgamma, gamma_density)

INLINE WORK gamma_probability(WORK x, WORK shape, WORK scale, bool upper, bool as_log) {
  const WORK z = DIVIDE(x, scale);
  if (shape < 0 || scale <= 0 || z != z) return NAN;
  if (z <= 0 || shape == 0) return certainty((z <= 0) == upper, as_log);
  return tail_probability(incomplete_gamma(shape, z), upper, as_log);
}
BY_TAIL(pgamma, gamma_probability)

INLINE WORK chi_squared_density(WORK x, WORK df, WORK unused, bool as_log) {
  return gamma_density(x, df / 2, 2, as_log);
}
DENSITY(dchisq, chi_squared_density)

INLINE WORK chi_squared_probability(WORK x, WORK df, WORK unused, bool upper, bool as_log) {
  return gamma_probability(x, df / 2, 2, upper, as_log);
}
BY_TAIL(pchisq, chi_squared_probability)

INLINE bool is_count(WORK x) { return x >= 0 && isfinite(x) && !is_fractional(x); }

// The largest count that a distribution function includes.
INLINE WORK last_count(WORK x) { return floor(x + K(1e-7)); }

INLINE WORK poisson_density(WORK x, WORK mean, WORK unused, bool as_log) {
  if (mean < 0) return NAN;
  if (!is_count(x) || isinf(mean)) return certainty(false, as_log);
  const WORK k = rint(x);
  if (mean == 0) return certainty(k == 0, as_log);
  return from_log(k == 0 ? -mean : log_gamma_kernel_at(k, mean) - log(k), as_log);
}
DENSITY(dpois, poisson_density)

INLINE WORK poisson_probability(WORK x, WORK mean, WORK unused, bool upper, bool as_log) {
  if (mean < 0) return NAN;
  if (x < 0 || mean == 0 || isinf(x)) return certainty((x < 0) == upper, as_log);
  return tail_probability(incomplete_gamma(last_count(x) + 1, mean), !upper, as_log);
}
BY_TAIL(ppois, poisson_probability)
