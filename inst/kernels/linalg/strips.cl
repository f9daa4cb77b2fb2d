// What trsm.cl and cholesky_panel.cl share.

// The rows or columns that a triangular kernel takes between two barriers.
#define STRIP (GROUP < 8 ? GROUP : 8)
#define FOR_STRIP(k) UNROLL for (int k = 0; k < STRIP; ++k)

// x / d, where `inverse` is 1 / d. Every step of a solve waits for this, and a division is slow.
INLINE REAL quotient(REAL x, REAL d, REAL inverse) {
  const REAL estimate = x * inverse;
  return fma(fma(-estimate, d, x), inverse, estimate);
}
