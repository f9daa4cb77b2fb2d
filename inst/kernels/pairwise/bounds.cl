// Rows for a division that tests nothing.

#if RANK(REAL) == RANK_double
#define LEAST_BOUNDED 0x1p-400
#else
#define LEAST_BOUNDED 0x1p-60f
#endif

// Zero becomes a value that is lost in a sum with any other, and one whose size or reciprocal is
// under LEAST_BOUNDED becomes NaN.
INLINE lanes bounded(lanes value) {
  const tally inside = fabs(value) >= LEAST_BOUNDED && fabs(value) <= 1 / LEAST_BOUNDED;
  return inside ? value : value == 0 ? (lanes)(LEAST_BOUNDED * LEAST_BOUNDED) : (lanes)NAN;
}
