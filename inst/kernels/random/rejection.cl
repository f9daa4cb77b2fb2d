// What the laws share: a normal number, and log densities that keep their digits at any size.

// Ends a NAME_prepare() of variates.cl whose value is not random.
INLINE bool settle(real* value, real constant_value) {
  *value = constant_value;
  return false;
}

// The Box-Muller transform, of which one half is used.
INLINE real next_normal(mrg31k3p* state) {
  const real radius = sqrt(-2 * log(next_fine_uniform(state)));
  return radius * cospi(2 * next_uniform(state));
}

// t - log(1 + t), by Taylor's series where the two would cancel.
INLINE real log1p_shortfall(real t) {
  if (fabs(t) > 0x1p-5f) return t - log1p(t);
  real sum = 0;
  UNROLL for (int power = 12; power >= 2; --power) sum = fma(sum, -t, (real)1 / power);
  return sum * t * t;
}

// log(x!) less Stirling's formula, for x from 1 to 15.
__constant real small_stirling_errors[15] = {
    AS_REAL(0.08106146679532726),  AS_REAL(0.0413406959554093),    AS_REAL(0.02767792568499834),
    AS_REAL(0.020790672103765093), AS_REAL(0.016644691189821193),  AS_REAL(0.013876128823070748),
    AS_REAL(0.01189670994589177),  AS_REAL(0.010411265261972096),  AS_REAL(0.009255462182712733),
    AS_REAL(0.00833056343336287),  AS_REAL(0.007573675487951841),  AS_REAL(0.00694284010720953),
    AS_REAL(0.006408994188004207), AS_REAL(0.0059513701127588475), AS_REAL(0.005554733551962801)};

INLINE real stirling_error(real x, real reciprocal) {
  if (x < 16) return small_stirling_errors[(int)x - 1];
  const real r = reciprocal * reciprocal;
  real sum = fma(r, (real)1 / 1188, (real)-1 / 1680);
  sum = fma(r, sum, (real)1 / 1260);
  sum = fma(r, sum, (real)-1 / 360);
  return fma(r, sum, (real)1 / 12) * reciprocal;
}

// The log of sqrt(2 pi mean) times the Poisson probability of `count`, where the mean is
// count + excess. It is a saddle-point form, like that of Loader (2000), so no large terms cancel.
// It is taken at count + 1, which spares 0 a case of its own.
INLINE real poisson_log_weight(real count, real excess) {
  const real x = count + 1;
  const real reciprocal = 1 / x;
  const real t = (excess - 1) * reciprocal;
  const real shortfall = log1p_shortfall(t);
  return (shortfall - t) / 2 - x * shortfall - stirling_error(x, reciprocal);
}
