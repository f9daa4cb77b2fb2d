// op(a) op(b) for each member, for members too small to fill a device by the tiled loop. It follows
// matrix/batch.cl. A work-item takes a micro-tile, so that members of any size fill the groups.
//
// Launch   1-D, a work-item for each micro-tile of each member, in groups from `first` on.
// Edges    depth = 0 gives 0.

#define MICRO 4
#define FOR_MICRO(i) UNROLL for (int i = 0; i < MICRO; ++i)

__kernel IN_GROUPS void gemm(MEMBERS(a), MEMBERS(b), OUTPUT, long count, long rows, long cols,
                             long depth, int trans_a, int trans_b, long first) {
  const int down = (rows + MICRO - 1) / MICRO, across = (cols + MICRO - 1) / MICRO;
  const long item = first * GROUP + get_global_id(0), member = item / (down * across);
  if (member >= count) return;
  const int within = item - member * (down * across);
  const int top = within % down, left = within / down * MICRO;

  // A micro-tile's rows lie `down` apart, so that neighbouring work-items read adjacent addresses.
  __global const REAL *a_rows[MICRO], *b_cols[MICRO];
  FOR_MICRO(i) {
    const long row = min((long)top + i * down, rows - 1), col = min((long)left + i, cols - 1);
    a_rows[i] = a + a_offset + member * a_stride + row * (trans_a ? a_ld : 1);
    b_cols[i] = b + b_offset + member * b_stride + col * (trans_b ? 1 : b_ld);
  }
  const long a_step = trans_a ? 1 : a_ld, b_step = trans_b ? b_ld : 1;

  REAL sums[MICRO][MICRO] = {{0}};
  for (long k = 0; k < depth; ++k) {
    FOR_MICRO(i) FOR_MICRO(j) {
      sums[i][j] = fma(a_rows[i][k * a_step], b_cols[j][k * b_step], sums[i][j]);
    }
  }
  out += out_offset + member * rows * cols;
  FOR_MICRO(j) FOR_MICRO(i) {
    const long row = top + i * down, col = left + j;
    if (row < rows && col < cols) out[row + col * rows] = sums[i][j];
  }
}
