// Normalises packed rows to length 1, for correlations after taking out their mean (the corrected
// two-pass algorithm).
//
// Layout   Element (i, k) of `packed` is at i + k * ld. It holds `depth` of the `columns`.
// Launch   1-D, a work-item for each row in [begin, end).
// Options  REAL: the element type.
// Edges    A row gets NaN if it is zero once its mean is out, or not finite.

// A row's statistics. Each takes a sweep over all columns, and needs the earlier ones.
#define PEAK 0  // The largest magnitude. Its power of two scales the row, so squares stay in range.
#define TOTAL 1    // This and the next stay zero where the mean is left in.
#define REST 2     // The total that a rounded mean leaves.
#define SQUARES 3  // Of the row without its mean.
#define STATISTICS 4

typedef struct {
  int exponent;
  REAL mean, rest, factor;
} Row;

INLINE Row read_row(__global const REAL* statistics, REAL columns) {
  Row row = {0, statistics[TOTAL] / columns, statistics[REST], statistics[REST] == 0 ? 1 : columns};
  if (isfinite(statistics[PEAK])) frexp(statistics[PEAK], &row.exponent);
  return row;
}

// Multiplying by the columns, rather than dividing the rest, leaves a constant row exactly zero.
INLINE REAL adjust(Row row, REAL value) {
  return fma(row.factor, ldexp(value, -row.exponent) - row.mean, -row.rest);
}

// Adds these columns to one statistic, in `found`. Sums are compensated.
__kernel void measure_rows(__global const REAL* restrict packed, long ld, long depth, REAL columns,
                           __global const REAL* known, __global REAL* found, long statistic,
                           long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const Row row = read_row(known + STATISTICS * i, columns);
  REAL result = found[STATISTICS * i + statistic], lost = 0;
  for (long k = 0; k < depth; ++k) {
    const REAL value = packed[i + k * ld];
    if (statistic == PEAK) {
      result = fmax(result, fabs(value));
    } else {
      const REAL adjusted = adjust(row, value);
      const REAL term = fma(adjusted, statistic == SQUARES ? adjusted : 1, lost);
      const REAL sum = result + term;
      lost = term - (sum - result);
      result = sum;
    }
  }
  found[STATISTICS * i + statistic] = result;
}

__kernel void normalise(__global REAL* restrict packed, long ld, long depth, REAL columns,
                        __global const REAL* restrict known, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const Row row = read_row(known + STATISTICS * i, columns);
  const REAL length = sqrt(known[STATISTICS * i + SQUARES]);
  for (long k = 0; k < depth; ++k) {
    packed[i + k * ld] = adjust(row, packed[i + k * ld]) / length;
  }
}
