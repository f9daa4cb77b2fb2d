// The Matern correlation M(x) = x^nu K(x) / (2^(nu - 1) gamma(nu)), with K of order nu, as
// fields::Matern() has it. Needs special.cl and bessel.cl.
//
// Table    Each octave of x is cut into 8 pieces, so that the leading bits of x number its piece.
//          There log(M(x)) + x is a polynomial in t, from -1 to 1, that interpolates at Chebyshev's
//          nodes. Its coefficient k is at k * MATERN_PIECES + piece, where neighbouring work-items
//          find theirs in few cache lines. The last element is nu.
//
// R/math-matern.R knows the table's length.

#define MATERN_LOW_OCTAVE (-34)
#define MATERN_HIGH_OCTAVE 22  // From here M(x) is 0 for every smoothness that is allowed.
#define MATERN_PIECES (8 * (MATERN_HIGH_OCTAVE - MATERN_LOW_OCTAVE))
#define MATERN_TERMS 10
#define MATERN_AT_ZERO K(1e-10)  // fields evaluates here instead of at 0.

INLINE WORK matern_node(int k) { return cospi((k + K(0.5)) / MATERN_TERMS); }

// The value at element a of a table of nodes, for smoothness b.
DEFINE(matern_value) {
  const int piece = (int)a % MATERN_PIECES;
  const WORK t = matern_node((int)a / MATERN_PIECES);
  const WORK x = ldexp(1 + (2 * (piece % 8) + 1 + t) / 16, piece / 8 + MATERN_LOW_OCTAVE);
  // In Stirling's form, the large terms of the peak's height and of gamma(nu) cancel on paper.
  const WORK r = hypot(x, b);
  return b * (log1p(x / (r + b) * x / (2 * b)) + (1 - b / (r + x))) +
         log(bessel_peak_width(x, b) * sqrt(b)) - LOG_ROOT_2_PI - stirling_error(b);
}

// Element a of the table, from those values, by the algorithm of Bjorck and Pereyra.
ROUTINE WORK op_matern_table(WORK a, WORK b, __global const WORK* values, bool* warn) {
  const int piece = (int)a % MATERN_PIECES, wanted = (int)a / MATERN_PIECES;
  if (wanted == MATERN_TERMS) return b;
  WORK node[MATERN_TERMS], term[MATERN_TERMS];
  for (int k = 0; k < MATERN_TERMS; ++k) {
    node[k] = matern_node(k);
    term[k] = values[k * MATERN_PIECES + piece];
  }
  for (int order = 1; order < MATERN_TERMS; ++order) {
    for (int k = MATERN_TERMS - 1; k >= order; --k) {
      term[k] = (term[k] - term[k - 1]) / (node[k] - node[k - order]);
    }
  }
  for (int order = MATERN_TERMS - 2; order >= 0; --order) {
    for (int k = order; k < MATERN_TERMS - 1; ++k) term[k] -= node[order] * term[k + 1];
  }
  return term[wanted];
}

// For an x within the table.
INLINE WORK matern_looked_up(WORK x, __global const WORK* table) {
#if RANK(WORK) == RANK_double
  const int piece = (int)(as_ulong(x) >> 49) - 8 * (1023 + MATERN_LOW_OCTAVE);
  const WORK within = as_double((as_ulong(x) & 0x0001FFFFFFFFFFFFul) | as_ulong(16.0));
#else
  const int piece = (int)(as_uint(x) >> 20) - 8 * (127 + MATERN_LOW_OCTAVE);
  const WORK within = as_float((as_uint(x) & 0x000FFFFFu) | as_uint(16.0f));
#endif
  const WORK t = within - 17;
  WORK sum = table[(MATERN_TERMS - 1) * MATERN_PIECES + piece];
  UNROLL for (int k = MATERN_TERMS - 2; k >= 0; --k) {
    sum = fma(sum, t, table[k * MATERN_PIECES + piece]);
  }
  return exp(sum < x ? sum - x : 0);
}

// M(a b).
INLINE WORK op_matern(WORK a, WORK b, __global const WORK* table, bool* warn) {
  if (!(a >= 0)) return NAN;
  const WORK lowest = K(1.0) / (1L << -MATERN_LOW_OCTAVE);
  const WORK x = a * b == 0 ? MATERN_AT_ZERO : a * b;
  if (!(x < 1 << MATERN_HIGH_OCTAVE)) return 0;  // Also for an infinite a, where b underflowed.
  const WORK value = matern_looked_up(x < lowest ? lowest : x, table);
  if (x >= lowest) return value;
  // Down here, 1 - M(x) is in proportion to x^(2 nu), or else too small to matter.
  return value - (1 - value) * expm1(2 * table[MATERN_TERMS * MATERN_PIECES] * log(x / lowest));
}

// The same for a smoothness c of 1/2, 3/2 or 5/2.
DEFINE(matern_closed) {
  if (!(a >= 0)) return NAN;
  const WORK x = fmin(a * b, K(1e4));
  return (1 + (c > 1 ? x : 0) + (c > 2 ? x * x * (1 / K(3.0)) : 0)) * exp(-x);
}
