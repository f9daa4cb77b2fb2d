// The right-looking Cholesky factorisation of a panel, for GPUs: LAPACK's potf2 and the trsm below
// it in one launch. Every group factors the diagonal block for itself, so none waits for another.
// It follows strips.cl.
//
// Options  PANEL: the most columns in a panel, a multiple of STRIP that is less than GROUP.

// The panel starts at (before, before). A work-item keeps a row in registers: the first PANEL of
// each group those of the diagonal block, and the others one below. Since all read that block, its
// factor goes to the same columns of `blocks`, which has PANEL rows. With `mirrors`, the rows
// below are also written above the diagonal.
//
// Launch   1-D, a group for each GROUP - PANEL rows below the block, and at least one.
// Edges    `info` receives the order of the first leading minor that is not positive definite.
__kernel IN_GROUPS void cholesky_panel(__global REAL* a, long offset, long ld, long before,
                                       long rows, long panel_cols, __global REAL* blocks,
                                       int mirrors, __global uint* info) {
  __local REAL corner[STRIP][STRIP] PAIRED;
  __local REAL strip[STRIP][PANEL] PAIRED;  // Of the block's factor, below the corner.
  const int id = get_local_id(0), cols = panel_cols;
  const bool in_block = id < PANEL;
  const long i = in_block ? id : get_group_id(0) * (GROUP - PANEL) + id;
  const int count = i >= rows ? 0 : min(id + 1, cols);
  a += offset + before + before * ld;
  __global REAL* mirror = a + i * ld;
  a += i;

  REAL values[PANEL];  // From column j on. The identity pads a narrow panel.
  __global const REAL* in = a;
  UNROLL for (int c = 0; c < PANEL; ++c, in += ld) values[c] = c < count ? *in : c == id;

  __global REAL* out = in_block ? blocks + before * PANEL + id : a;
  const long stride = in_block ? PANEL : ld;
  const int written = in_block && get_group_id(0) > 0 ? 0 : count;
  uint first_failed = 0;
  int j = 0;
  do {
    if (id >= j && id < j + STRIP) FOR_STRIP(k) corner[id - j][k] = values[k];
    barrier(CLK_LOCAL_MEM_FENCE);

    // Every work-item factors the corner, with its own row as one more.
    REAL l[STRIP + 1][STRIP];
    FOR_STRIP(k) {
      FOR_STRIP(r) l[r][k] = corner[r][k];
      l[STRIP][k] = values[k];
    }
    FOR_STRIP(k) {
      const REAL pivot = l[k][k];
      first_failed = first_failed == 0 && !(pivot > 0) ? j + k + 1 : first_failed;
      const REAL inverse = rsqrt(pivot);
      const REAL rough = pivot * inverse;
      const REAL root = inverse == 0 ? 0 : fma(fma(-rough, rough, pivot), inverse / 2, rough);
      UNROLL for (int r = k + 1; r <= STRIP; ++r) {
        l[r][k] = quotient(l[r][k], root, inverse);
        FOR_STRIP(c) if (c > k && c <= r) l[r][c] = fma(-l[r][k], l[c][k], l[r][c]);
      }
      if (j + k < written) *out = id != j + k ? l[STRIP][k] : inverse == 0 ? pivot : root;
      out += stride;
    }
    if (mirrors && !in_block && count > 0) FOR_STRIP(k) mirror[j + k] = l[STRIP][k];
    if (in_block && id >= j + STRIP) FOR_STRIP(k) strip[k][id - j - STRIP] = l[STRIP][k];
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL for (int from = 0; from < PANEL - STRIP; from += STRIP) {
      if (j + STRIP + from < cols) FOR_STRIP(k) FOR_STRIP(c) {
          values[from + c] =
              fma(-l[STRIP][k], strip[k][from + c], values[from + c + (k == 0 ? STRIP : 0)]);
        }
    }
  } while ((j += STRIP) < cols);
  if (get_global_id(0) == 0 && first_failed > 0 && *info == 0) *info = before + first_failed;
}

// Puts the diagonal blocks in their places. With `mirrors` they are transposed, and all below the
// diagonal becomes 0.
//
// Launch   1-D, a group for each column.
__kernel IN_GROUPS void place_blocks(__global REAL* a, long offset, long ld, long order,
                                     __global const REAL* blocks, int mirrors) {
  const long j = get_group_id(0), top = j - j % PANEL;
  const long end = mirrors ? order : min(top + PANEL, order);
  for (long i = top + get_local_id(0); i < end; i += GROUP) {
    const long row = mirrors ? j : i, col = mirrors ? i : j;
    a[offset + i + j * ld] = row >= col ? blocks[row - top + col * PANEL] : 0;
  }
}
