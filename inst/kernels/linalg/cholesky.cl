// The unblocked, right-looking Cholesky factorisation of a diagonal block (the job of LAPACK's
// potf2), for CPU devices.
//
// Options  BLOCK: the largest order of a block, which divides GROUP. A work-item serves row
//          id % BLOCK, in the columns of its team, id / BLOCK.

#define TEAMS (GROUP / BLOCK)
#define COLS_PER_TEAM (BLOCK / TEAMS)
#define FOR_TEAM_COLS UNROLL for (int q = 0, c = team; q < COLS_PER_TEAM; ++q, c += TEAMS)

// Overwrites the lower triangle of a with its Cholesky factor. A work-item keeps its elements in
// registers, and each column passes through local memory when it is complete.
//
// Launch   One group.
// Edges    `info` receives the order of the first leading minor that is not positive definite,
//          counting the `before` rows of earlier blocks.
__kernel IN_GROUPS void cholesky_block(VIEW(a), long order, long before, __global uint* info) {
  __local REAL column[2][BLOCK];
  __local REAL pivots[BLOCK];
  const int row = get_local_id(0) % BLOCK;
  const int team = get_local_id(0) / BLOCK;
  REAL own[COLS_PER_TEAM];
  FOR_TEAM_COLS own[q] = c <= row && row < order ? AT(a, row, c) : 1;

  // Without branches: a column is passed on with zeros down to the diagonal, and what happens to
  // the elements above the diagonal does not matter.
  uint first_failed = 0;
  for (int k = 0; k < order; ++k) {
    REAL value = 0;
    FOR_TEAM_COLS value = c == k ? own[q] : value;
    if (team == k % TEAMS) {
      column[k % 2][row] = row > k ? value : 0;
      if (row == k) pivots[k] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const REAL pivot = pivots[k];
    first_failed = first_failed == 0 && !(pivot > 0) ? k + 1 : first_failed;
    const REAL below = column[k % 2][row];
    const REAL multiplier = DIVIDE(below == 0 ? pivot : below, pivot);
    FOR_TEAM_COLS own[q] = fma(below == 0 ? 0 : -multiplier, column[k % 2][c], own[q]);
  }
  if (get_local_id(0) == 0 && first_failed > 0 && *info == 0) *info = before + first_failed;
  FOR_TEAM_COLS if (c <= row && row < order) AT(a, row, c) =
      c == row ? sqrt(pivots[c]) : DIVIDE(own[q], sqrt(pivots[c]));
}
