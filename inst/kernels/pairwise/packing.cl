// Packs rows for the pairwise driver, as a blocked gemm packs its operands.
//
// Layout   x is strided: element (i, k) is at offset + i + k * ld.
// Options  X: its element type. REAL: the type that is worked in.
//          LANES: the adjacent rows that a work-item packs, as one vector (tile/lanes.cl).

#define SAMPLE 63
#define PART 512
#define IN_FLIGHT (LANES == 1 ? 4 : 1)  // Columns being loaded.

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
    const X stored = x[offset + (rows > SAMPLE ? s * rows / SAMPLE : s) + k * ld];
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
INLINE void add_compensated(lanes* sum, lanes* lost, lanes term) {
  const lanes before = *sum;
  *sum += term;
  *lost = term - (*sum - before);
}

// Sets `inexact` for an integer that REAL cannot hold.
INLINE lanes widen_lanes(const X* stored, bool* inexact) {
  REAL each[LANES];
  UNROLL for (int lane = 0; lane < LANES; ++lane) {
    each[lane] = WIDEN(X, REAL, stored[lane]);
    *inexact |= !IS_REAL(X) && isfinite(each[lane]) && (long)each[lane] != (long)stored[lane];
  }
  return LOAD_LANES(each);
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
// Launch   1-D, a work-item for each part of PART columns of each LANES rows in [begin, end). With
//          norms, rows run to a whole cell, so that every one that the loop reads is defined.
__kernel void pack(__global const X* restrict x, long offset, long ld, long rows, long depth,
                   __global const REAL* restrict centre, int indicators, int totals, int bounds,
                   __global REAL* restrict packed, long padded_rows, __global REAL* restrict norms,
                   __global uint* found, long begin, long end) {
  const long item = begin + get_global_id(0);
  if (item >= end) return;
  const int i = (uint)item * LANES % (uint)padded_rows;
  const int part = (uint)item * LANES / (uint)padded_rows;

  const int present = min(rows - i, (long)LANES);
  const int last = present > 0 ? min((int)depth, (part + 1) * PART) - 1 : -1;
  tally non_finite = 0, tiny = 0, wide = 0;
  bool inexact = false;
  lanes norm = 0, lost = 0;
#pragma nounroll
  for (int first = part * PART; first <= last; first += IN_FLIGHT) {
    X loaded[IN_FLIGHT][LANES];  // Lanes past the last row repeat it.
    UNROLL for (int e = 0; e < IN_FLIGHT; ++e) {
      __global const X* column = x + offset + i + min(first + e, last) * ld;
      UNROLL for (int lane = 0; lane < LANES; ++lane) {
        loaded[e][lane] = column[lane < present ? lane : present - 1];
      }
    }
    UNROLL for (int e = 0; e < IN_FLIGHT; ++e) {
      const int k = first + e;
      if (k > last) break;
      lanes value = widen_lanes(loaded[e], &inexact);
      if (bounds) value = bounded(value);
      const tally finite = fabs(value) < INFINITY;
      non_finite |= !finite;
      tiny |= value != 0 && fabs(value) < 0x1p-26f;
      if (indicators) value = finite ? (value != 0 ? (lanes)1 : (lanes)0) : (lanes)NAN;
      if (totals) {
        non_finite |= value < 0;
        add_compensated(&norm, &lost, value + lost);
      } else if (norms) {
        // Centring can round 1e-20 to a whole number.
        wide |= finite && value != rint(value);
        if (centre) value -= centre[k];
        wide |= finite && (fabs(value) > 127 || value != rint(value));
        add_compensated(&norm, &lost, fma(value, value, lost));
      }
      STORE_LANES(value, packed + i + k * padded_rows);
    }
  }

  if (totals) norm = non_finite ? (lanes)NAN : norm;
  if (ANY(tiny)) found[0] = true;
  if (inexact) found[1] = true;
  if (ANY(wide) || totals || !norms) found[2] = true;
  REAL sums[LANES], marks[LANES];
  STORE_LANES(norm, sums);
  STORE_LANES(non_finite ? (lanes)1 : (lanes)0, marks);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) {
    if (norms) norms[item * LANES + lane] = lane < present ? sums[lane] : 0;
    if (lane < present && marks[lane] != 0) atomic_inc(found + 3 + part);
  }
}

// Adds the other parts of each norm to the first, and then that of the `earlier` columns, if any.
//
// Launch   1-D, a work-item for each LANES of the padded rows, which makes `end` in all.
__kernel void add_parts(__global REAL* restrict norms, long parts,
                        __global const REAL* restrict earlier, long begin, long end) {
  const long item = begin + get_global_id(0);
  if (item >= end) return;

  lanes norm = 0, lost = 0;
#pragma nounroll
  for (long part = 0; part < parts; ++part)
    add_compensated(&norm, &lost, LOAD_LANES(norms + (item + part * end) * LANES) + lost);
  if (earlier) norm += LOAD_LANES(earlier + item * LANES);
  STORE_LANES(norm, norms + item * LANES);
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
