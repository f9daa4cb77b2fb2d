// Householder QR of a panel (the job of LAPACK's geqr2), one launch for each column.
//
// The reflector of column j needs its products with the later columns, below the diagonal. The
// launch before has left those in `sums`, a row for each group, followed by a copy of row j.
//
// Layout   `sums` has two halves, used alternately (double buffering). The vector, less its
//          leading 1, replaces the column below the diagonal, and H = I - tau v v'.
// Launch   1-D, any number of groups. With j = -1 it only prepares.
// Options  PANEL: the most columns in a panel, which divides GROUP.
// Edges    Signs are those of base R. The last row, and a column of zeros, get no reflector.

#define TEAM (GROUP / PANEL)

__kernel IN_GROUPS void qr_panel(VIEW(a), long rows, long cols, __global REAL* sums, VIEW(taus),
                                 long j) {
  __local REAL shared[PANEL][GROUP + 1];
  __local REAL products[TEAM][PANEL];
  __local REAL top[PANEL];
  const int id = get_local_id(0);
  const int own = id % PANEL;
  const int member = id / PANEL;
  const int groups = get_num_groups(0);
  __global const REAL* earlier = sums + (j & 1) * (groups + 1) * PANEL;
  __global REAL* later = sums + (~j & 1) * (groups + 1) * PANEL;

  REAL total = 0;
#pragma unroll 8
  for (int g = member; g < (j >= 0 ? groups : 0); g += TEAM) total += earlier[g * PANEL + own];
  products[member][own] = total;
  if (member == 0) top[own] = j >= 0 && own >= j && own < cols ? earlier[groups * PANEL + own] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int at = max(j, 0L);
  REAL below = 0, product = 0;
  UNROLL for (int m = 0; m < TEAM; ++m) {
    below += products[m][at];
    product += products[m][own];
  }
  const REAL alpha = top[at];
  const REAL square = fma(alpha, alpha, below);
  const bool reflects = j >= 0 && j < rows - 1 && square > NEGLIGIBLE;
  const REAL diagonal = reflects ? (alpha < 0 ? sqrt(square) : -sqrt(square)) : alpha;
  const REAL scale = reflects ? 1 / (alpha - diagonal) : 0;
  const REAL tau = reflects ? (diagonal - alpha) / diagonal : 0;
  const REAL own_weight = tau * fma(product, scale, top[own]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member == 0) top[own] = own_weight;
  if (j >= 0 && get_global_id(0) == 0) AT(taus, j, 0) = tau;
  barrier(CLK_LOCAL_MEM_FENCE);

  REAL next_products[PANEL];
  UNROLL for (int c = 0; c < PANEL; ++c) next_products[c] = 0;
  for (long i = at + get_global_id(0); i < rows; i += get_global_size(0)) {
    REAL values[PANEL];
    UNROLL for (int c = 0; c < PANEL; ++c) values[c] = c > j && c < cols ? AT(a, i, c) : 0;
    const REAL v = j < 0 ? 0 : i == j ? 1 : AT(a, i, j) * scale;
    if (j >= 0) AT(a, i, j) = i == j ? diagonal : v;
    REAL next = 0;
    UNROLL for (int c = 0; c < PANEL; ++c) {
      if (c <= j || c >= cols) continue;
      const REAL value = fma(-v, top[c], values[c]);
      AT(a, i, c) = value;
      if (c == j + 1 && i > j + 1) next = value;
      if (i == j + 1) later[groups * PANEL + c] = value;
      next_products[c] = fma(next, value, next_products[c]);
    }
  }

  UNROLL for (int c = 0; c < PANEL; ++c) shared[c][id] = next_products[c];
  barrier(CLK_LOCAL_MEM_FENCE);
  total = 0;
  UNROLL for (int k = 0; k < PANEL; ++k) total += shared[own][member * PANEL + k];
  products[member][own] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (member != 0) return;
  UNROLL for (int m = 1; m < TEAM; ++m) total += products[m][own];
  later[get_group_id(0) * PANEL + own] = total;
}
