// Forward substitution in a diagonal block of a triangular solve (trsm), in local memory. It
// follows diagonal_block.cl.

#define NRHS 4  // Right-hand sides for each team.

// x / d, where `inverse` is 1 / d. Every step of a solve waits for this, and a division is slow.
INLINE REAL quotient(REAL x, REAL d, REAL inverse) {
  const REAL estimate = x * inverse;
  return fma(fma(-estimate, d, x), inverse, estimate);
}

// Overwrites b with the solution of t x = b, for the lower triangle of t.
//
// Launch   1-D, a group for each NRHS * TEAMS columns of b.
// Edges    With `unit`, the diagonal counts as ones.
__kernel IN_GROUPS void trsm_block(VIEW(t), long order, int unit, VIEW(b), long cols) {
  __local REAL local_tile[BLOCK][BLOCK];
  __local REAL solved[2][TEAMS][NRHS];
  const int row = get_local_id(0) % BLOCK;
  const int team = get_local_id(0) / BLOCK;
  const long first = (get_group_id(0) * TEAMS + team) * NRHS;

  REAL x[NRHS], own[COLS_PER_TEAM];
  UNROLL for (int q = 0; q < NRHS; ++q) x[q] =
      row < order && first + q < cols ? AT(b, row, first + q) : 1;
  FOR_TEAM_COLS own[q] = c < row && row < order ? AT(t, row, c) : 1;
  const REAL diagonal = !unit && row < order ? AT(t, row, row) : 1;
  const REAL inverse = 1 / diagonal;
  FOR_TEAM_COLS local_tile[c][row] = own[q];

  for (int k = 0; k < order; ++k) {
    if (row == k) {
      REAL found[NRHS], all = 0;
      UNROLL for (int q = 0; q < NRHS; ++q) all += found[q] = quotient(x[q], diagonal, inverse);
      if (!isfinite(all)) UNROLL for (int q = 0; q < NRHS; ++q) found[q] = x[q] / diagonal;
      UNROLL for (int q = 0; q < NRHS; ++q) solved[k % 2][team][q] = x[q] = found[q];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row > k)
      UNROLL for (int q = 0; q < NRHS; ++q) x[q] =
          fma(-local_tile[k][row], solved[k % 2][team][q], x[q]);
  }
  UNROLL for (int q = 0; q < NRHS; ++q) {
    if (row < order && first + q < cols) AT(b, row, first + q) = x[q];
  }
}
