// out[k] = shift + scale * qnorm((k + 1 - offset) / (n + 1 - 2 offset)).
//
// Launch   1-D, a work-item for each k in [begin, end).
// Options  REAL: the element type.
//
// Newton's method solves erf(y) = 1 - 2 p near the median and log(erfc(y)) = log(2 p) in the tails,
// so that neither loses digits. Both functions are concave, and each start lies on the side from
// which the steps approach the root without passing it.
#define NEWTON_STEPS 6
#define HALF_ROOT_PI LITERAL(REAL, 0.88622692545275801365)
#define ROOT_TWO LITERAL(REAL, 1.41421356237309504880)

__kernel void normal_scores(__global REAL* restrict out, long n, REAL offset, REAL shift,
                            REAL scale, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long rank = min(k + 1, n - k);  // From the nearer end.
  const REAL span = (REAL)(n + 1) - 2 * offset;
  const REAL inside = (REAL)(n + 1 - 2 * rank) / span;
  const REAL outside = 2 * ((REAL)rank - offset) / span;

  const bool central = inside < outside;
  REAL y = central ? inside * HALF_ROOT_PI : sqrt(-log(outside));
  for (int step = 0; step < NEWTON_STEPS; ++step) {
    const REAL area = central ? erf(y) : erfc(y);
    y += (central ? inside - area : log(area / outside) * area) * HALF_ROOT_PI * exp(y * y);
  }
  out[k] = shift + scale * ROOT_TWO * (rank == k + 1 ? -y : y);
}
