// The diagonal blocks of triangular solves and of the Cholesky factorisation, in local memory.
//
// Options  SIDE: the largest order of a block, which divides GROUP. A work-item serves row
//          id % SIDE, in the columns of its team, id / SIDE.

#define TEAMS (GROUP / SIDE)
#define EACH 4  // Right-hand sides for each team.

// near[column][row] receives the lower triangle of t.
#define LOAD_LOWER(near, t)                                 \
  for (int c = team; c <= row && row < order; c += TEAMS) { \
    near[c][row] = AT(t, row, c);                           \
  }                                                         \
  barrier(CLK_LOCAL_MEM_FENCE)

// Overwrites b with the solution of t x = b, for the lower triangle of t.
//
// Launch   1-D, a group for each EACH * TEAMS columns of b.
// Edges    With `unit`, the diagonal counts as ones.
__kernel IN_GROUPS void solve_block(GRID(t), long order, int unit, GRID(b), long cols) {
  __local REAL near[SIDE][SIDE + 1];
  __local REAL solved[2][TEAMS][EACH];
  const int row = get_local_id(0) % SIDE;
  const int team = get_local_id(0) / SIDE;
  const long first = (get_group_id(0) * TEAMS + team) * EACH;

  REAL x[EACH];
  UNROLL for (int q = 0; q < EACH; ++q) x[q] =
      row < order && first + q < cols ? AT(b, row, first + q) : 1;
  LOAD_LOWER(near, t);
  for (int k = 0; k < order; ++k) {
    if (row == k && first < cols) {
      UNROLL for (int q = 0; q < EACH; ++q) {
        if (!unit) x[q] /= near[k][k];
        solved[k % 2][team][q] = x[q];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row > k && row < order && first < cols) {
      UNROLL for (int q = 0; q < EACH; ++q) x[q] = fma(-near[k][row], solved[k % 2][team][q], x[q]);
    }
  }
  UNROLL for (int q = 0; q < EACH; ++q) {
    if (row < order && first + q < cols) AT(b, row, first + q) = x[q];
  }
}

// Overwrites the lower triangle of a with its Cholesky factor.
//
// Launch   One group.
// Edges    `failed` receives the order of the first leading minor that is not positive definite,
//          counting the `before` rows of earlier blocks.
__kernel IN_GROUPS void cholesky_block(GRID(a), long order, long before, __global uint* failed) {
  __local REAL near[SIDE][SIDE + 1];
  const int row = get_local_id(0) % SIDE;
  const int team = get_local_id(0) / SIDE;
  LOAD_LOWER(near, a);

  // Columns are scaled at the end, which saves a barrier in each step.
  for (int k = 0; k < order; ++k) {
    const REAL pivot = near[k][k];
    if (!(pivot > 0) && get_local_id(0) == 0 && *failed == 0) *failed = before + k + 1;
    if (row > k && row < order) {
      const REAL share = near[k][row] / pivot;
#pragma unroll 4
      for (int c = k + 1 + team; c <= row; c += TEAMS)
        near[c][row] = fma(-share, near[k][c], near[c][row]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int c = team; c <= row && row < order; c += TEAMS) {
    AT(a, row, c) = c == row ? sqrt(near[c][c]) : near[c][row] / sqrt(near[c][c]);
  }
}
