// The beta, t, F, binomial and negative binomial distributions, with R's values at their edges.
// Needs gamma_family.cl, which has their limits.

ROUTINE WORK log_beta_kernel_at(BetaPoint p) {
  if (p.x == 0 || p.y == 0) return -INFINITY;
  return beta_log_kernel(p, beta_deviance(p), beta_stirling_error(p));
}

// With a shape of 0 or Inf all the mass is here, or for two zeros at both ends.
INLINE bool is_degenerate_beta(WORK a, WORK b) { return fmin(a, b) == 0 || isinf(fmax(a, b)); }
INLINE WORK beta_atom(WORK a, WORK b) { return a == b ? K(0.5) : a < b ? 0 : 1; }

ROUTINE WORK beta_log_density(WORK x, WORK a, WORK b) {
  if (a < 0 || b < 0) return NAN;
  if (x < 0 || x > 1) return -INFINITY;
  if (is_degenerate_beta(a, b)) {
    return (a + b == 0 ? x == 0 || x == 1 : x == beta_atom(a, b)) ? INFINITY : -INFINITY;
  }
  if (x == 0 || x == 1) {
    const WORK near = x == 0 ? a : b;
    return near < 1 ? INFINITY : near > 1 ? -INFINITY : log(x == 0 ? b : a);
  }
  if (fmin(a, b) <= 2) return (a - 1) * log(x) + (b - 1) * log1p(-x) - log_beta(a, b);
  return log_beta_kernel_at(beta_point(a, b, x)) - log(x * (1 - x));
}

INLINE WORK beta_density(WORK x, WORK a, WORK b, bool as_log) {
  return from_log(beta_log_density(x, a, b), as_log);
}
DENSITY(dbeta, beta_density)

INLINE WORK beta_probability(WORK x, WORK a, WORK b, bool upper, bool as_log) {
  if (a < 0 || b < 0) return NAN;
  if (x <= 0 || x >= 1) return certainty((x <= 0) == upper, as_log);
  if (a + b == 0) return as_log ? -LOG_2 : K(0.5);
  if (is_degenerate_beta(a, b)) return certainty((x < beta_atom(a, b)) == upper, as_log);
  return tail_probability(incomplete_beta(beta_point(a, b, x)), upper, as_log);
}
BY_TAIL(pbeta, beta_probability)

// Whether 1 is lost beside t^2 / df, which may overflow.
INLINE bool is_far_t(WORK t, WORK df) { return fabs(t) * WORK_EPSILON > sqrt(df); }

INLINE WORK t_density(WORK t, WORK df, WORK unused, bool as_log) {
  if (df <= 0) return NAN;
  if (isinf(df)) return normal_density(t, 0, 1, as_log);
  const WORK spread = is_far_t(t, df) ? 2 * log_quotient(fabs(t), sqrt(df)) : log1p(t / df * t);
  const WORK peak = log_rising(df / 2, K(0.5), 2 / fmax(df, 1)) - log(fmin(df, 1)) / 2;
  return from_log(peak - LOG_ROOT_2_PI - (df + 1) / 2 * spread, as_log);
}
DENSITY(dt, t_density)

INLINE WORK t_probability(WORK t, WORK df, WORK unused, bool upper, bool as_log) {
  if (df <= 0) return NAN;
  if (isinf(df) || isinf(t)) return normal_probability(t, 0, 1, upper, as_log);
  const WORK size = fabs(t);
  WORK log_both_tails;
  if (is_far_t(t, df)) {
    log_both_tails = -df * log_quotient(size, sqrt(df)) - log(df / 2) - log_beta(df / 2, K(0.5));
  } else {
    const BetaPoint point =
        beta_point_at_odds(K(0.5), df / 2, size / df * size, 1, (1 - size) * (1 + size));
    log_both_tails = tail_probability(incomplete_beta(point), true, true);
  }
  if (t == 0 || (t > 0) == upper) return as_log ? log_both_tails - LOG_2 : exp(log_both_tails) / 2;
  return as_log ? log1p(-exp(log_both_tails) / 2) : 1 - exp(log_both_tails) / 2;
}
BY_TAIL(pt, t_probability)

INLINE BetaPoint f_point(WORK x, WORK df1, WORK df2) {
  return beta_point_at_odds(df1 / 2, df2 / 2, x, df2 / df1, 1 - x);
}

ROUTINE WORK f_log_density(WORK x, WORK df1, WORK df2) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (x < 0 || isinf(x)) return -INFINITY;
  if (x == 0) return df1 < 2 ? INFINITY : df1 > 2 ? -INFINITY : 0;
  if (isinf(df1) && isinf(df2)) return x == 1 ? INFINITY : -INFINITY;
  if (isinf(df1) || isinf(df2)) {
    const WORK shape = fmin(df1, df2) / 2, z = isinf(df1) ? shape / x : shape * x;
    return z == 0 || isinf(z) ? -INFINITY : log_gamma_kernel_at(shape, z) - log(x);
  }
  if (df1 == 2) return -(df2 / 2 + 1) * log1p(x / (df2 / 2));
  return log_beta_kernel_at(f_point(x, df1, df2)) - log(x);
}

INLINE WORK f_density(WORK x, WORK df1, WORK df2, bool as_log) {
  return from_log(f_log_density(x, df1, df2), as_log);
}
DENSITY(df, f_density)

INLINE WORK f_probability(WORK x, WORK df1, WORK df2, bool upper, bool as_log) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (x <= 0 || isinf(x)) return certainty((x <= 0) == upper, as_log);
  if (isinf(df1) && isinf(df2)) {
    return x != 1 ? certainty((x < 1) == upper, as_log) : as_log ? -LOG_2 : K(0.5);
  }
  if (isinf(df1) || isinf(df2)) {
    const WORK shape = fmin(df1, df2) / 2, z = isinf(df1) ? shape / x : shape * x;
    return tail_probability(incomplete_gamma(shape, z), isinf(df1) ? !upper : upper, as_log);
  }
  return tail_probability(incomplete_beta(f_point(x, df1, df2)), upper, as_log);
}
BY_TAIL(pf, f_probability)

ROUTINE WORK binomial_log_density(WORK x, WORK size, WORK p) {
  if (p < 0 || p > 1 || size < 0 || is_fractional(size)) return NAN;
  const WORK k = rint(x), n = rint(size);
  if (!is_count(x) || k > n) return -INFINITY;
  if (p == 0 || p == 1 || n == 0) return certainty(k == (p == 0 ? 0 : n), true);
  if (k == 0 || k == n) return n * (k == 0 ? log1p(-p) : log(p));
  if (isinf(n)) return NAN;
  return log_beta_kernel_at(beta_point(k, n - k, p)) - log((n - k) / n * k);
}

INLINE WORK binomial_density(WORK x, WORK size, WORK p, bool as_log) {
  return from_log(binomial_log_density(x, size, p), as_log);
}
DENSITY(dbinom, binomial_density)

INLINE WORK binomial_probability(WORK x, WORK size, WORK p, bool upper, bool as_log) {
  if (p < 0 || p > 1 || isinf(size) || is_fractional(size) || rint(size) < 0) return NAN;
  const WORK k = last_count(x), n = rint(size);
  if (x < 0 || k >= n) return certainty((x < 0) == upper, as_log);
  return tail_probability(incomplete_beta(beta_point(k + 1, n - k, p)), !upper, as_log);
}
BY_TAIL(pbinom, binomial_probability)

INLINE WORK negative_binomial_density(WORK x, WORK size, WORK p, bool as_log) {
  if (p <= 0 || p > 1 || size < 0) return NAN;
  if (!is_count(x)) return certainty(false, as_log);
  const WORK k = rint(x);
  if (size == 0 || p == 1) return certainty(k == 0, as_log);
  if (isinf(size)) return certainty(false, as_log);
  return from_log(k == 0 ? size * log(p) : log_beta_kernel_at(beta_point(size, k, p)) - log(k),
                  as_log);
}
DENSITY(dnbinom, negative_binomial_density)

INLINE WORK negative_binomial_probability(WORK x, WORK size, WORK p, bool upper, bool as_log) {
  if (p <= 0 || p > 1 || size < 0 || isinf(size)) return NAN;
  if (x < 0 || size == 0 || p == 1) return certainty((x < 0) == upper, as_log);
  if (isinf(x)) return certainty(!upper, as_log);
  return tail_probability(incomplete_beta(beta_point(size, last_count(x) + 1, p)), upper, as_log);
}
BY_TAIL(pnbinom, negative_binomial_probability)

// The same by its mean.
INLINE BetaPoint point_by_mean(WORK size, WORK k, WORK mean) {
  return beta_point_at_odds(size, k, size, mean, (mean - k) / mean);
}

INLINE WORK density_by_mean(WORK x, WORK size, WORK mean, bool as_log) {
  if (mean < 0 || size < 0) return NAN;
  if (isinf(size)) return poisson_density(x, mean, 0, as_log);
  if (!is_count(x)) return certainty(false, as_log);
  const WORK k = rint(x);
  if (size == 0 || mean == 0) return certainty(k == 0, as_log);
  if (k > 0) return from_log(log_beta_kernel_at(point_by_mean(size, k, mean)) - log(k), as_log);
  return from_log(-size * (size < mean ? log_quotient(size + mean, size) : log1p(mean / size)),
                  as_log);
}
DENSITY(dnbinom_mu, density_by_mean)

INLINE WORK probability_by_mean(WORK x, WORK size, WORK mean, bool upper, bool as_log) {
  if (mean < 0 || size < 0 || isinf(mean)) return NAN;
  if (x < 0 || size == 0 || mean == 0 || isinf(x)) return certainty((x < 0) == upper, as_log);
  if (isinf(size)) return poisson_probability(x, mean, 0, upper, as_log);
  return tail_probability(incomplete_beta(point_by_mean(size, last_count(x) + 1, mean)), upper,
                          as_log);
}
BY_TAIL(pnbinom_mu, probability_by_mean)
