// The Kronecker product: out[i * y_rows + k, j * y_cols + l] = x[i, j] * y[k, l].
//
// Layout   All three are strided, and `out` has `rows` rows.
// Launch   1-D, a work-item for each element of `out` in [begin, end), which is below 2^32.
// Options  REAL: the element type.
__kernel void kronecker(__global const REAL* restrict x, long x_offset, long x_ld,
                        __global const REAL* restrict y, long y_offset, long y_ld, long y_rows,
                        long y_cols, __global REAL* restrict out, long out_offset, long out_ld,
                        long rows, long begin, long end) {
  if (begin + get_global_id(0) >= end) return;
  const uint at = begin + get_global_id(0);
  const uint row = at % (uint)rows;
  const uint col = at / (uint)rows;
  const REAL a = x[x_offset + row / (uint)y_rows + col / (uint)y_cols * x_ld];
  const REAL b = y[y_offset + row % (uint)y_rows + col % (uint)y_cols * y_ld];
  out[out_offset + row + col * out_ld] =
      MAY_LOSE_NA(REAL, a) || MAY_LOSE_NA(REAL, b) ? NA(REAL) : a * b;
}
