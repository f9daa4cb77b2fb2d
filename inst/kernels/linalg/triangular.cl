// The diagonal blocks of triangular solves and of the Cholesky factorisation, in local memory.
//
// Options  SIDE: the largest order of a block, which divides GROUP. A work-item serves row
//          id % SIDE, in the columns of its team, id / SIDE.

#define TEAMS (GROUP / SIDE)
#define EACH 4  // Right-hand sides for each team.
#define OWN (SIDE / TEAMS)
#define FOR_OWN UNROLL for (int q = 0, c = team; q < OWN; ++q, c += TEAMS)

// x / d, where `inverse` is 1 / d. Every step of a solve waits for this, and a division is slow.
INLINE REAL quotient(REAL x, REAL d, REAL inverse) {
  const REAL estimate = x * inverse;
  return fma(fma(-estimate, d, x), inverse, estimate);
}

// Overwrites b with the solution of t x = b, for the lower triangle of t.
//
// Launch   1-D, a group for each EACH * TEAMS columns of b.
// Edges    With `unit`, the diagonal counts as ones.
__kernel IN_GROUPS void solve_block(GRID(t), long order, int unit, GRID(b), long cols) {
  __local REAL near[SIDE][SIDE];
  __local REAL solved[2][TEAMS][EACH];
  const int row = get_local_id(0) % SIDE;
  const int team = get_local_id(0) / SIDE;
  const long first = (get_group_id(0) * TEAMS + team) * EACH;

  REAL x[EACH], own[OWN];
  UNROLL for (int q = 0; q < EACH; ++q) x[q] =
      row < order && first + q < cols ? AT(b, row, first + q) : 1;
  FOR_OWN own[q] = c < row && row < order ? AT(t, row, c) : 1;
  const REAL diagonal = !unit && row < order ? AT(t, row, row) : 1;
  const REAL inverse = 1 / diagonal;
  FOR_OWN near[c][row] = own[q];

  for (int k = 0; k < order; ++k) {
    if (row == k) {
      REAL found[EACH], all = 0;
      UNROLL for (int q = 0; q < EACH; ++q) all += found[q] = quotient(x[q], diagonal, inverse);
      if (!isfinite(all)) UNROLL for (int q = 0; q < EACH; ++q) found[q] = x[q] / diagonal;
      UNROLL for (int q = 0; q < EACH; ++q) solved[k % 2][team][q] = x[q] = found[q];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row > k)
      UNROLL for (int q = 0; q < EACH; ++q) x[q] = fma(-near[k][row], solved[k % 2][team][q], x[q]);
  }
  UNROLL for (int q = 0; q < EACH; ++q) {
    if (row < order && first + q < cols) AT(b, row, first + q) = x[q];
  }
}

// Overwrites the lower triangle of a with its Cholesky factor. A work-item keeps its elements in
// registers, and each column passes through local memory when it is complete.
//
// Launch   One group.
// Edges    `failed` receives the order of the first leading minor that is not positive definite,
//          counting the `before` rows of earlier blocks.
__kernel IN_GROUPS void cholesky_block(GRID(a), long order, long before, __global uint* failed) {
  __local REAL column[2][SIDE];
  __local REAL pivots[SIDE];
  const int row = get_local_id(0) % SIDE;
  const int team = get_local_id(0) / SIDE;
  REAL own[OWN];
  FOR_OWN own[q] = c <= row && row < order ? AT(a, row, c) : 1;

  // Without branches: a column is passed on with zeros down to the diagonal, and what happens to
  // the elements above the diagonal does not matter.
  uint first_failed = 0;
  for (int k = 0; k < order; ++k) {
    REAL value = 0;
    FOR_OWN value = c == k ? own[q] : value;
    if (team == k % TEAMS) {
      column[k % 2][row] = row > k ? value : 0;
      if (row == k) pivots[k] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const REAL pivot = pivots[k];
    first_failed = first_failed == 0 && !(pivot > 0) ? k + 1 : first_failed;
    const REAL below = column[k % 2][row];
    const REAL share = (below == 0 ? pivot : below) / pivot;
    FOR_OWN own[q] = fma(below == 0 ? 0 : -share, column[k % 2][c], own[q]);
  }
  if (get_local_id(0) == 0 && first_failed > 0 && *failed == 0) *failed = before + first_failed;
  FOR_OWN if (c <= row && row < order) AT(a, row, c) =
      c == row ? sqrt(pivots[c]) : own[q] / sqrt(pivots[c]);
}
