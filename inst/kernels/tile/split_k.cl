// The reduction of split-K: C = alpha (sum of the partial products) + beta C.
//
// Layout   `partials` holds `count` contiguous matrices of `size` elements. C is as in gemm.cl.
// Launch   1-D, a work-item for each element in [begin, end).
// Options  REAL: the element type.
// Edges    With beta = 0, C is not read.
__kernel void sum_splits(__global const REAL* restrict partials, long count, long size, long rows,
                         __global REAL* restrict out, long offset, long ld, REAL alpha, REAL beta,
                         long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;

  out += offset + k % rows + k / rows * ld;
  const REAL earlier = beta == 0 ? 0 : *out;
  bool met_na = MAY_LOSE_NA(REAL, earlier);
  REAL sum = 0;
#pragma unroll 8
  for (long split = 0; split < count; ++split) {
    const REAL value = partials[k + split * size];
    sum += value;
    met_na |= MAY_LOSE_NA(REAL, value);
  }
  *out = met_na ? NA(REAL) : beta == 0 ? alpha * sum : alpha * sum + beta * earlier;
}
