// Expands centred rows with NA, so that one dot product gives the sum of (a - b)^2 over the columns
// that both have: [a^2, has a, a] . [has b, b^2, -2 b], with 0 for NA.
//
// Layout   Both matrices have columns of `end` rows. In `summaries` each row has its squared
//          length, and then a bit for each column that it has, in words of 64.
// Launch   1-D, a work-item for each of the `end` padded rows.
// Options  REAL is double.
__kernel void expand(__global const REAL* restrict centred, long rows, long depth, int is_left,
                     __global REAL* restrict expanded, __global REAL* restrict summaries,
                     long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  summaries += i * (1 + (depth + 63) / 64);
  REAL norm = 0;
#pragma nounroll
  for (int first = 0; first < depth; first += 64) {
    ulong present = 0;
#pragma unroll 4
    for (int k = first; k < (i < rows ? min(first + 64, (int)depth) : 0); ++k) {
      const REAL stored = centred[i + k * end];
      const bool has = stored == stored;
      const REAL value = has ? stored : 0;
      norm = fma(value, value, norm);
      present |= (ulong)has << (k - first);
      expanded[i + k * end] = is_left ? value * value : has;
      expanded[i + (depth + k) * end] = is_left ? has : value * value;
      expanded[i + (2 * depth + k) * end] = is_left ? value : -2 * value;
    }
    summaries[1 + first / 64] = as_double(present);
  }
  summaries[0] = norm;
}
