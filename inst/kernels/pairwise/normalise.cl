// Turns rows into directions: vectors of length 1, for correlations with their mean taken out.
//
// Layout   Element (i, k) of `panel` is at i + k * stride. It holds `depth` of the `columns`.
// Launch   1-D, a work-item for each row in [begin, end).
// Options  REAL: the element type.
// Edges    A row without a direction gets NaN: one that is zero once its mean is out, or not
// finite.

// What is known of a row. Each fact takes a sweep over all columns, and needs the earlier ones.
#define PEAK 0  // The largest magnitude. Its power of two scales the row, so squares stay in range.
#define TOTAL 1    // This and the next stay zero where the mean is left in.
#define REST 2     // The total that a rounded mean leaves.
#define SQUARES 3  // Of the row without its mean.
#define FACTS 4

typedef struct {
  int exponent;
  REAL mean, rest, factor;
} Row;

INLINE Row read_row(__global const REAL* facts, REAL columns) {
  Row row = {0, facts[TOTAL] / columns, facts[REST], facts[REST] == 0 ? 1 : columns};
  if (isfinite(facts[PEAK])) frexp(facts[PEAK], &row.exponent);
  return row;
}

// Multiplying by the columns, rather than dividing the rest, leaves a constant row exactly zero.
INLINE REAL adjust(Row row, REAL value) {
  return fma(row.factor, ldexp(value, -row.exponent) - row.mean, -row.rest);
}

// Adds the panel's columns to one fact, in `found`. Sums are compensated.
__kernel void learn(__global const REAL* restrict panel, long stride, long depth, REAL columns,
                    __global const REAL* known, __global REAL* found, long fact, long begin,
                    long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const Row row = read_row(known + FACTS * i, columns);
  REAL result = found[FACTS * i + fact], lost = 0;
  for (long k = 0; k < depth; ++k) {
    const REAL value = panel[i + k * stride];
    if (fact == PEAK) {
      result = fmax(result, fabs(value));
    } else {
      const REAL adjusted = adjust(row, value);
      const REAL term = fma(adjusted, fact == SQUARES ? adjusted : 1, lost);
      const REAL sum = result + term;
      lost = term - (sum - result);
      result = sum;
    }
  }
  found[FACTS * i + fact] = result;
}

__kernel void normalise(__global REAL* restrict panel, long stride, long depth, REAL columns,
                        __global const REAL* restrict known, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const Row row = read_row(known + FACTS * i, columns);
  const REAL length = sqrt(known[FACTS * i + SQUARES]);
  for (long k = 0; k < depth; ++k) {
    panel[i + k * stride] = adjust(row, panel[i + k * stride]) / length;
  }
}
