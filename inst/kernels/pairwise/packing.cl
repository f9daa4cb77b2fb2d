// Packs rows for the pairwise driver, as a blocked gemm packs its operands.
//
// Layout   x is strided: element (i, k) is at offset + i + k * ld.
// Options  X: its element type. REAL: the type that is worked in.

#define SAMPLE 63

// The centre of each column: the median of its finite values among at most SAMPLE evenly spaced
// rows, or 0 without any. An outlier cannot drag it, and it is whole if the data are.
//
// Launch   1-D, a work-item for each column in [begin, end).
__kernel void find_centres(__global const X* restrict x, long offset, long ld, long rows,
                           __global REAL* restrict centre, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;

  const int taken = min(rows, (long)SAMPLE);
  REAL sorted[SAMPLE];
  int count = 0;
#pragma nounroll
  for (int s = 0; s < taken; ++s) {
    const X stored = x[offset + s * rows / taken + k * ld];
    const REAL value = WIDEN(X, REAL, stored);
    if (!isfinite(value)) continue;
    int at = count++;
#pragma nounroll
    for (; at > 0 && sorted[at - 1] > value; --at) sorted[at] = sorted[at - 1];
    sorted[at] = value;
  }
  centre[k] = count > 0 ? sorted[count / 2] : 0;
}

// Copies x into `packed`, whose columns are `padded_rows` long, and counts in `found` the rows that
// hold
//   [0] a value that is not finite
//   [1] a value so near zero that the square of a gap might underflow in float
//   [2] an integer that REAL cannot hold.
//
// With `centre` it subtracts that and writes each row's squared length, summed with compensation.
// With `indicators` it writes 0, 1, or NaN for a value that is not finite.
//
// Launch   1-D, a work-item for each row in [begin, end), which runs to a whole cell so that
//          every norm that the loop reads is defined.
__kernel void pack(__global const X* restrict x, long offset, long ld, long rows, long depth,
                   __global const REAL* restrict centre, int indicators,
                   __global REAL* restrict packed, long padded_rows, __global REAL* restrict norms,
                   __global uint* found, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const long filled = i < rows ? depth : 0;
  bool non_finite = false, tiny = false, inexact = false;
  REAL norm = 0, lost = 0;
#pragma unroll 4
  for (long k = 0; k < filled; ++k) {
    const X stored = x[offset + i + k * ld];
    REAL value = WIDEN(X, REAL, stored);
    non_finite |= !isfinite(value);
    tiny |= value != 0 && fabs(value) < 0x1p-26f;
    inexact |= !IS_REAL(X) && isfinite(value) && (long)value != (long)stored;
    if (indicators) value = isfinite(value) ? (REAL)(value != 0) : NAN;
    if (centre) {
      value -= centre[k];
      const REAL term = fma(value, value, lost);
      const REAL sum = norm + term;
      lost = term - (sum - norm);
      norm = sum;
    }
    packed[i + k * padded_rows] = value;
  }

  if (centre) norms[i] = norm;
  if (non_finite) atomic_inc(found);
  if (tiny) atomic_inc(found + 1);
  if (inexact) atomic_inc(found + 2);
}

// Adds to counts[2k] the values of column k that are not NA, and to counts[2k + 1] the infinite
// ones, stopping at two of each.
//
// Launch   1-D, a work-item for each column in [begin, end).
__kernel void count_infinities(__global const X* restrict x, long offset, long ld, long rows,
                               __global uint* restrict counts, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;

  uint present = counts[2 * k], infinite = counts[2 * k + 1];
#pragma nounroll
  for (long i = 0; i < rows; ++i) {
    const X stored = x[offset + i + k * ld];
    const REAL value = WIDEN(X, REAL, stored);
    present += !isnan(value);
    infinite += isinf(value) != 0;
  }
  counts[2 * k] = min(present, 2u);
  counts[2 * k + 1] = min(infinite, 2u);
}
