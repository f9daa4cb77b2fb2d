// Finishes a product whose columns were cut into pieces: C = alpha (sum of the pieces) + beta C.
//
// Layout   `pieces` holds `count` contiguous matrices of `size` elements. C is as in product.cl.
// Launch   1-D, a work-item for each element in [begin, end).
// Options  REAL: the element type.
// Edges    With beta = 0, C is not read.
__kernel void sum_pieces(__global const REAL* restrict pieces, long count, long size, long rows,
                         __global REAL* restrict out, long offset, long stride, REAL alpha,
                         REAL beta, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;

  out += offset + k % rows + k / rows * stride;
  const REAL earlier = beta == 0 ? 0 : *out;
  bool met_na = MAY_LOSE_NA(REAL, earlier);
  REAL sum = 0;
#pragma unroll 8
  for (long piece = 0; piece < count; ++piece) {
    const REAL value = pieces[k + piece * size];
    sum += value;
    met_na |= MAY_LOSE_NA(REAL, value);
  }
  *out = met_na ? NA(REAL) : beta == 0 ? alpha * sum : alpha * sum + beta * earlier;
}
