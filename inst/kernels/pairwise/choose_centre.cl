// The refinement of the nearest-centre search: of the centres that strands.cl leaves for a row, the
// one with the least direct sum of squares. Ties go to the first. Most rows have one candidate, and
// sum nothing.
//
// Layout   x is strided, and each centre is a column of `centres`. `chosen` counts them from 1.
// Launch   1-D, a work-item for each row, from `first_group` on.
// Options  REAL is double.

INLINE bool is_nearer(__global const REAL* restrict row, long ld, long depth,
                      __global const REAL* restrict centres, int centre, int than) {
  __global const REAL *own = centres + centre * depth, *other = centres + than * depth;
  REAL own_sum = 0, other_sum = 0;
#pragma unroll 4
  for (int k = 0; k < depth; ++k) {
    const REAL own_gap = row[k * ld] - own[k], other_gap = row[k * ld] - other[k];
    own_sum += own_gap * own_gap;
    other_sum += other_gap * other_gap;
  }
  return own_sum < other_sum || (own_sum == other_sum && centre < than);
}

__kernel void choose_centre(STRAND_PARAMETERS, __global const REAL* restrict x, long offset,
                            long ld, long rows, long depth, __global const REAL* restrict centres,
                            __global int* restrict chosen, long first_group) {
  const long i = first_group * get_local_size(0) + get_global_id(0);
  if (i >= rows) return;

  float best = -INFINITY;
#pragma unroll 8
  for (int s = 0; s < strands.count; ++s) best = fmax(best, maxima[i + s * strands.ld]);
  const Errors errors = READ_ERRORS;
  const float least = least_product(&errors, best, norms[i]);

  int nearest = -1;
  for (int first = 0; first < strands.count; first += 64) {
    const int count = min(64, (int)strands.count - first);
    ulong waiting = 0;
#pragma unroll 8
    for (int s = 0; s < count; ++s) {
      waiting |= (ulong)(maxima[i + (first + s) * strands.ld] >= least) << s;
    }
    // One loop, so that the lanes of a warp take their candidates side by side.
    int strand = 0;
    for (uint mask = 0; waiting || mask;) {
      if (!mask) {
        strand = first + 63 - clz(waiting);
        waiting ^= 1ul << (strand - first);
        mask = masks[i + strand * strands.ld];
      }
      const int bit = 31 - clz(mask), centre = centre_of(strand, bit);
      mask &= ~(1u << bit);
      if (nearest < 0 || is_nearer(x + offset + i, ld, depth, centres, centre, nearest)) {
        nearest = centre;
      }
    }
  }
  chosen[i] = nearest + 1;
}
