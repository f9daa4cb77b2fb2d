// Packs rows for the pairwise driver, as a blocked gemm packs its operands.
//
// Layout   x is strided: element (i, k) is at offset + i + k * ld.
// Options  X: its element type. REAL: the type that is worked in.

#define SAMPLE 63
#define PART 512
#define IN_FLIGHT 4  // Loads.

// The centre of each column: the median of its finite values among at most SAMPLE evenly spaced
// rows, or 0 without any. An outlier cannot drag it, and it is whole if the data are.
//
// Launch   1-D, a work-item for each column in [begin, end).
__kernel void find_centres(__global const X* restrict x, long offset, long ld, long rows,
                           __global REAL* restrict centre, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;

  const int taken = min(rows, (long)SAMPLE);
  REAL values[SAMPLE];
  int count = 0;
#pragma unroll 8
  for (int s = 0; s < taken; ++s) {
    const X stored = x[offset + s * rows / taken + k * ld];
    const REAL value = WIDEN(X, REAL, stored);
    count += isfinite(value) ? 1 : 0;
    values[s] = isfinite(value) ? value : INFINITY;
  }
  // By counting, whose loads do not wait for each other as a sort's do.
  REAL median = -INFINITY;
#pragma nounroll
  for (int s = 0; s < taken; ++s) {
    int below = 0;
#pragma unroll 8
    for (int t = 0; t < taken; ++t) below += values[t] < values[s];
    if (below <= count / 2) median = fmax(median, values[s]);
  }
  centre[k] = count > 0 ? median : 0;
}

// Adds to a sum with compensation (Kahan).
INLINE void add_compensated(REAL* sum, REAL* lost, REAL term) {
  const REAL before = *sum;
  *sum += term;
  *lost = term - (*sum - before);
}

// Copies x into `packed`, whose columns are `padded_rows` long. It sets in `found` whether x holds
//   [0] a value so near zero that the square of a gap might underflow in float
//   [1] an integer that REAL cannot hold
//   [2] a finite value that is not whole before and after centring, or then does not fit int8.
//       Only rows with squared lengths are multiplied, so for others this is always set.
// From [3] on it counts, for each part, the rows with a value that is not finite.
//
// With `bounds` it reads values through bounds.cl. With `centre` it subtracts that. With
// `indicators` it writes 0, 1, or NaN for a value that is not finite. With `norms` it writes each
// row's squared length, a column for each part. With `totals` that is its sum instead, and a
// negative value counts as one that is not finite.
//
// Launch   1-D, a work-item for each part of PART columns of each row in [begin, end). With norms,
//          rows run to a whole cell, so that every one that the loop reads is defined.
__kernel void pack(__global const X* restrict x, long offset, long ld, long rows, long depth,
                   __global const REAL* restrict centre, int indicators, int totals, int bounds,
                   __global REAL* restrict packed, long padded_rows, __global REAL* restrict norms,
                   __global uint* found, long begin, long end) {
  const long item = begin + get_global_id(0);
  if (item >= end) return;
  const int i = (uint)item % (uint)padded_rows, part = (uint)item / (uint)padded_rows;

  const int last = i < rows ? min((int)depth, (part + 1) * PART) - 1 : -1;
  bool non_finite = false, tiny = false, inexact = false, wide = false;
  REAL norm = 0, lost = 0;
#pragma nounroll
  for (int first = part * PART; first <= last; first += IN_FLIGHT) {
    X loaded[IN_FLIGHT];
    UNROLL for (int e = 0; e < IN_FLIGHT; ++e) loaded[e] =
        x[offset + i + min(first + e, last) * ld];
    UNROLL for (int e = 0; e < IN_FLIGHT; ++e) {
      const int k = first + e;
      if (k > last) break;
      REAL value = WIDEN(X, REAL, loaded[e]);
      if (bounds) value = bounded(value);
      const bool finite = isfinite(value);
      non_finite |= !finite || (totals && value < 0);
      tiny |= value != 0 && fabs(value) < 0x1p-26f;
      inexact |= !IS_REAL(X) && finite && (long)value != (long)loaded[e];
      if (indicators) value = finite ? (REAL)(value != 0) : NAN;
      if (totals) {
        add_compensated(&norm, &lost, value + lost);
      } else if (norms) {
        // Centring can round 1e-20 to a whole number.
        wide |= finite && value != rint(value);
        if (centre) value -= centre[k];
        wide |= finite && (fabs(value) > 127 || value != rint(value));
        add_compensated(&norm, &lost, fma(value, value, lost));
      }
      packed[i + k * padded_rows] = value;
    }
  }

  if (norms) norms[item] = totals && non_finite ? NAN : norm;
  if (tiny) found[0] = true;
  if (inexact) found[1] = true;
  if (wide || totals || !norms) found[2] = true;
  if (non_finite) atomic_inc(found + 3 + part);
}

// Adds the other parts of each norm to the first, and then that of the `earlier` columns, if any.
//
// Launch   1-D, a work-item for each of the `end` padded rows.
__kernel void add_parts(__global REAL* restrict norms, long parts,
                        __global const REAL* restrict earlier, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  REAL norm = 0, lost = 0;
#pragma nounroll
  for (long part = 0; part < parts; ++part)
    add_compensated(&norm, &lost, norms[i + part * end] + lost);
  norms[i] = earlier ? earlier[i] + norm : norm;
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
