// Substitution by a team, and the scaling that keeps it in range. It follows
// members.cl.

// Every work-item gets the largest of their values. `shares` has TEAM elements.
INLINE REAL team_max(REAL value, __local REAL* shares) {
#if TEAM > 1
  SYNC;
  shares[ID] = value;
  SYNC;
  for (int k = 0; k < TEAM; ++k) value = shares[k] > value ? shares[k] : value;
#endif
  return value;
}

// Copies a matrix to contiguous memory, divided by the unit that is returned. That is the one of
// headroom_unit() in R/math-scaling.R, or 1 if `*finite` becomes false.
INLINE REAL copy_with_headroom(__global const REAL* from, long ld, int rows, int cols,
                               __global REAL* to, bool* finite, __local REAL* shares) {
#if RANK(REAL) == RANK_double
  const REAL step = 0x1p200, large = 0x1p800, limit = 0x1p1000;
#else
  const REAL step = 0x1p24f, large = 0x1p96f, limit = 0x1p120f;
#endif
  REAL largest = 0, smallest = INFINITY;
  FOR_SHARE(e, rows * cols) {
    const REAL value = to[e] = from[e % rows + e / rows * ld];
    const REAL size = value != value ? INFINITY : fabs(value);
    largest = size > largest ? size : largest;
    smallest = size > 0 && size < smallest ? size : smallest;
  }
  largest = team_max(largest, shares);
  smallest = -team_max(-smallest, shares);
  *finite = largest < INFINITY;
  REAL unit = largest > 0 && largest * large <= 1 ? 1 / step : 1;
  PLAIN while (*finite && largest >= large && unit < step && 2 * unit <= smallest * limit) unit *=
      2;
  FOR_SHARE(e, unit == 1 ? 0 : rows * cols) to[e] = DIVIDE(to[e], unit);
  SYNC;
  return unit;
}

// Elements that a work-item loads before it stores one, which hides a GPU's latency.
#define IN_FLIGHT (TEAM > 32 ? 8 : TEAM > 1 ? 2 : 1)

// One step of elimination: from the rows [begin, end) of each column of x, takes `multipliers`
// times its element in row k over `divisor`. The fewer the columns, the more work-items share each.
INLINE void eliminate(__global const REAL* multipliers, long stride, REAL divisor, int k, int begin,
                      int end, __global REAL* x, int ld, int cols) {
  int lanes = TEAM;
  while (lanes > (TEAM > 32 ? 16 : 4) && lanes * cols > TEAM) lanes /= 2;
  for (int c = ID / lanes; c < cols; c += TEAM / lanes) {
    __global REAL* column = x + c * ld;
    const REAL solved = divisor == 1 ? column[k] : DIVIDE(column[k], divisor);
    for (int i = begin + ID % lanes; i < end; i += IN_FLIGHT * lanes) {
      REAL updated[IN_FLIGHT];
      UNROLL for (int q = 0; q < IN_FLIGHT; ++q) {
        const int row = i + q * lanes < end ? i + q * lanes : i;
        updated[q] = fma(-multipliers[row * stride], solved, column[row]);
      }
      UNROLL for (int q = 0; q < IN_FLIGHT; ++q) {
        if (i + q * lanes < end) column[i + q * lanes] = updated[q];
      }
    }
  }
  SYNC;
}

// Overwrites x, which is n by cols and contiguous, with the solution of op(t) y = x. `lower` is
// said of op(t), and with `unit` its diagonal counts as ones.
INLINE void substitute(__global const REAL* t, long ld, bool transposed, bool lower, bool unit,
                       int n, __global REAL* x, int cols) {
  const long down = transposed ? ld : 1, across = transposed ? 1 : ld;
  for (int step = 0; step < n - 1; ++step) {
    const int k = lower ? step : n - 1 - step;
    eliminate(t + k * across, down, unit ? 1 : t[k * (ld + 1)], k, lower ? k + 1 : 0, lower ? n : k,
              x, n, cols);
  }
  FOR_SHARE(e, unit ? 0 : n * cols) x[e] = DIVIDE(x[e], t[e % n * (ld + 1)]);
  SYNC;
}
