// The modified Bessel function of the second kind. Needs statistical.cl.
//
// 2 K(x) of order nu is the integral of exp(nu t - x cosh(t)) over the line. The integrand is
// entire, positive and falls fast, so the trapezoidal rule converges geometrically (Trefethen and
// Weideman, SIAM Review 56, 2014), and one method serves every order. With r = hypot(x, nu), the
// peak is at t = asinh(nu / x), and at a distance s from it the logarithm has fallen by
//
//   steep (exp(s) - 1 - s) + gentle (exp(-s) - 1 + s),   steep, gentle = (r + nu) / 2, (r - nu)
//   / 2.
//
// It takes 15 to 50 pairs of nodes, and more only if nu and x are both small.

#define MOST_NODES 8192  // Enough for the smallest x.

// The integral over the height of the peak, for finite x > 0 and nu >= 0.
ROUTINE WORK bessel_peak_width(WORK x, WORK nu) {
  const WORK r = hypot(x, nu), steep = r / 2 + nu / 2;
  const WORK step = RANK(WORK) == RANK_double ? K(0.68) / sqrt(r + 10) : 1 / sqrt(r + 6);
  // Roots, because `gentle` may underflow long before its product with exp(s) does.
  WORK steep_root = sqrt(r) * sqrt((1 + nu / r) / 2), gentle_root = x / (2 * steep_root);
  const WORK gentle = gentle_root * gentle_root, growth = exp(step / 2);
  WORK sum = 1, pair = 1, decay = 1;
  for (int node = 1; node < MOST_NODES && pair > WORK_EPSILON / 8 * sum; ++node) {
    const WORK s = node * step;
    steep_root *= growth;
    gentle_root *= growth;
    decay /= growth * growth;
    WORK right, left;
    if (s < 1) {
      WORK even = 0, odd = 0;  // cosh(s) - 1 and sinh(s) / s - 1.
      UNROLL for (int k = 18; k > 0; k -= 2) {
        even = (1 + even) * (s * s * (K(1.0) / (k * (k - 1))));
        odd = (1 + odd) * (s * s * (K(1.0) / (k * (k + 1))));
      }
      right = r * even + nu * s * odd;
      left = r * even - nu * s * odd;
    } else {
      right = steep_root * steep_root + gentle * decay - r - nu * s;
      left = gentle_root * gentle_root + steep * decay - r + nu * s;
    }
    pair = exp(-right) + exp(-left);
    sum += pair;
  }
  return sum * step;
}

INLINE WORK bessel_k(WORK x, WORK order, bool scaled) {
  const WORK nu = fabs(order);
  if (x < 0 || isinf(nu)) return NAN;
  if (x == 0 || isinf(x)) return x == 0 ? INFINITY : 0;
  const WORK r = hypot(x, nu);
  const WORK peak = nu * WORK_EPSILON < x ? asinh(nu / x) : log(nu) - log(x) + LOG_2;
  const WORK log_scaled = nu * (peak - nu / (r + x)) + log(bessel_peak_width(x, nu) / 2);
  return exp(scaled ? log_scaled : log_scaled - x);
}
STATISTICAL(besselK, bessel_k(a, b, false))
STATISTICAL(besselK_scaled, bessel_k(a, b, true))
