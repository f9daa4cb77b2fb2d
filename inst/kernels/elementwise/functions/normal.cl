// The normal, logistic and exponential distributions, whose quantiles are direct too. Needs
// statistical.cl.

#define ROOT_HALF K(0.70710678118654752440)
#define NORMAL_PEAK K(0.39894228040143267794)
#if RANK(WORK) == RANK_double
#define ROOT_HALF_REST -4.8336466567264565e-17
#else
#define ROOT_HALF_REST 1.2101617e-8f
#endif

// From here on a continued fraction is short, and erfc() soon underflows in float.
#define NORMAL_FAR 10

// The tail magnifies the rounding of a square or a product z^2 times, so both make up for it.
INLINE WORK standard_density(WORK z) {
  const WORK square = z * z;
  return square > 2000 ? 0 : NORMAL_PEAK * exp(-square / 2) * (1 - fma(z, z, -square) / 2);
}

INLINE WORK standard_upper(WORK z) {
  const WORK t = z * ROOT_HALF;
  const WORK lost = fma(z, ROOT_HALF_REST, fma(z, ROOT_HALF, -t));
  return erfc(t) * (t > 1 && t < 30 ? fma(-t, lost, K(0.5)) : K(0.5));
}

// The density over the upper tail, by Laplace's continued fraction.
ROUTINE WORK far_hazard(WORK z) {
  WORK hazard = z;
  for (int level = 13; level > 0; --level) hazard = z + level / hazard;
  return hazard;
}

INLINE WORK standard_log_upper(WORK z) {
  if (z > NORMAL_FAR) return -z / 2 * z - LOG_ROOT_2_PI - log(far_hazard(z));
  const WORK smaller = standard_upper(fabs(z));
  return z < 0 ? log1p(-smaller) : log(smaller);
}

// The z > 0 whose upper tail has this logarithm: formula 26.2.23 of Abramowitz and Stegun, which is
// good to three decimals, and two steps of Halley's method.
ROUTINE WORK standard_tail_quantile(WORK log_p) {
  const WORK t = sqrt(-log_p) / ROOT_HALF;
  if (t > K(1e10)) return t;
  WORK z = t - (K(2.515517) + t * (K(0.802853) + t * K(0.010328))) /
                   (1 + t * (K(1.432788) + t * (K(0.189269) + t * K(0.001308))));
  for (int step = 0; step < 2; ++step) {
    const WORK hazard = z > NORMAL_FAR ? far_hazard(z) : standard_density(z) / standard_upper(z);
    const WORK newton = (-z / 2 * z - LOG_ROOT_2_PI - log(hazard) - log_p) / hazard;
    z += z > K(1e3) ? newton : newton / (1 + newton * (hazard - z) / 2);
  }
  return z;
}

// Away from the tails, the quantile over p - 1/2 is a smooth function of w = -log(4 p (1 - p)), as
// Giles observes ("Approximating the erfinv function", 2012). This polynomial in w - 3 interpolates
// it at Chebyshev's nodes from 0 to 6, to a relative 2e-16.
#define CENTRAL_TERMS 23
__constant WORK central_quantile_coefficients[CENTRAL_TERMS] = {
    K(4.5920702492499794e+00),  K(6.8343398930694910e-01), K(-1.6229897304553934e-02),
    K(-2.3650792190498034e-03), K(5.5171674095710671e-04), K(-3.5967474660542347e-05),
    K(-4.9440965382538191e-06), K(1.2727509025830847e-06), K(-6.7001841359975476e-08),
    K(-1.5463457828496565e-08), K(3.1418123626358173e-09), K(-8.8911754744578949e-11),
    K(-4.9013408424318771e-11), K(7.6416215984828373e-12), K(1.7695806196605182e-14),
    K(-1.5119024347120835e-13), K(1.7904781082168789e-14), K(9.5897695693345490e-16),
    K(-4.5772385270862666e-16), K(2.2100156159398099e-17), K(5.6786299183692582e-18),
    K(-4.7222535082953492e-19), K(-2.6971111388104737e-20)};

INLINE WORK central_quantile_ratio(WORK w) {
  WORK sum = 0;
  UNROLL for (int k = CENTRAL_TERMS - 1; k >= 0; --k) {
    sum = fma(sum, w - 3, central_quantile_coefficients[k]);
  }
  return sum;
}

INLINE WORK normal_density(WORK x, WORK mean, WORK sd, bool as_log) {
  if (sd < 0) return NAN;
  if (isinf(sd)) return certainty(false, as_log);
  if (isinf(x) && x == mean) return NAN;
  if (sd == 0) return x == mean ? INFINITY : certainty(false, as_log);
  const WORK z = DIVIDE(x - mean, sd);
  return as_log ? -(LOG_ROOT_2_PI + z / 2 * z + log(sd)) : standard_density(z) / sd;
}
DENSITY(dnorm, normal_density)

INLINE WORK normal_probability(WORK x, WORK mean, WORK sd, bool upper, bool as_log) {
  if (sd < 0 || (isinf(x) && x == mean)) return NAN;
  const WORK z = sd == 1 ? x - mean : DIVIDE(x - mean, sd);
  if (!isfinite(z)) return certainty((x < mean) == upper, as_log);
  return as_log ? standard_log_upper(upper ? z : -z) : standard_upper(upper ? z : -z);
}
BY_TAIL(pnorm, normal_probability)

// The quantile of a probability of 0 or 1 on the whole line, and otherwise 0.
INLINE WORK endless_quantile(WORK p, bool upper, bool as_log) {
  if (p != certainty(false, as_log) && p != certainty(true, as_log)) return 0;
  return (p == certainty(true, as_log)) == upper ? -INFINITY : INFINITY;
}

INLINE WORK normal_quantile(WORK p, WORK mean, WORK sd, bool upper, bool as_log) {
  const WORK end = endless_quantile(p, upper, as_log);
  if (end != 0) return end;
  if (!is_probability(p, as_log) || sd < 0) return NAN;
  if (sd == 0) return mean;
  const WORK below = as_log ? exp(p) : p, mass = below - K(0.5);
  const WORK w = -log(4 * below * (as_log ? -expm1(p) : 1 - p));
  const WORK z = w < 6 ? mass * central_quantile_ratio(w)
                       : copysign(standard_tail_quantile(log_of_tail(p, mass > 0, as_log)), mass);
  return mean + sd * (upper ? -z : z);
}
BY_TAIL(qnorm, normal_quantile)

INLINE WORK logistic_density(WORK x, WORK location, WORK scale, bool as_log) {
  if (scale <= 0) return NAN;
  const WORK z = fabs(DIVIDE(x - location, scale));
  const WORK odds = exp(-z);
  const WORK divisor = scale * (1 + odds) * (1 + odds);
  return as_log ? -z - log(divisor) : odds / divisor;
}
DENSITY(dlogis, logistic_density)

INLINE WORK logistic_probability(WORK x, WORK location, WORK scale, bool upper, bool as_log) {
  if (scale <= 0) return NAN;
  const WORK z = DIVIDE(upper ? location - x : x - location, scale);
  return as_log ? (z < 0 ? z : 0) - log1p(exp(-fabs(z))) : DIVIDE(K(1.0), 1 + exp(-z));
}
BY_TAIL(plogis, logistic_probability)

INLINE WORK logistic_quantile(WORK p, WORK location, WORK scale, bool upper, bool as_log) {
  const WORK end = endless_quantile(p, upper, as_log);
  if (end != 0) return end;
  if (!is_probability(p, as_log) || scale < 0) return NAN;
  if (scale == 0) return location;
  const WORK z = as_log        ? p - log1m_exp(p)
                 : p < K(0.25) ? log(DIVIDE(p, 1 - p))
                               : log1p(DIVIDE(2 * p - 1, 1 - p));
  return location + scale * (upper ? -z : z);
}
BY_TAIL(qlogis, logistic_quantile)

// As in R, the edges are those of the scale, 1 / rate.
INLINE WORK exponential_density(WORK x, WORK rate, WORK unused, bool as_log) {
  const WORK scale = DIVIDE(K(1.0), rate);
  if (scale <= 0) return NAN;
  if (x < 0) return certainty(false, as_log);
  return as_log ? -x * rate - log(scale) : exp(-x * rate) * rate;
}
DENSITY(dexp, exponential_density)

INLINE WORK exponential_probability(WORK x, WORK rate, WORK unused, bool upper, bool as_log) {
  const WORK scale = DIVIDE(K(1.0), rate);
  if (scale < 0) return NAN;
  if (x <= 0) return certainty(upper, as_log);
  const WORK log_upper = -DIVIDE(x, scale);
  return upper ? from_log(log_upper, as_log) : as_log ? log1m_exp(log_upper) : -expm1(log_upper);
}
BY_TAIL(pexp, exponential_probability)

INLINE WORK exponential_quantile(WORK p, WORK rate, WORK unused, bool upper, bool as_log) {
  const WORK scale = DIVIDE(K(1.0), rate);
  if (!is_probability(p, as_log) || scale < 0) return NAN;
  return p == certainty(upper, as_log) ? 0 : -scale * log_of_tail(p, !upper, as_log);
}
BY_TAIL(qexp, exponential_quantile)
