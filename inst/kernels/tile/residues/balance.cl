// Evens out the units of the inner dimension: column k of A is to be scaled by 2^balance[k] and
// column k of B by the inverse, which leaves the product as it is. Any choice is correct, so a
// sample of the rows will do.
//
// Layout   `samples` has A's columns, and then B's.
// Launch   1-D, a work-item for each column in [begin, end).

#define SAMPLE_RUNS 8
#define RUN 4  // Adjacent rows, which share a sector of memory.
#define PIVOTS 32
#define MOST_SHIFT 200

// Roughly the mean logarithm of a column, to which the rows' own units add only a constant, or NaN
// if the sample does not tell. Also whether the sample is whole.
__kernel void sample_columns(SOURCE_PARAMETERS, __global float2* restrict samples, long begin,
                             long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;

  float logs = 0, count = 0;
  bool whole = true;
  UNROLL for (int s = 0; s < SAMPLE_RUNS * RUN; ++s) {
    const double value =
        fabs(ELEMENT(min(s / RUN * source.rows / SAMPLE_RUNS + s % RUN, source.rows - 1), k));
    const bool counts = value > 0 && value < INFINITY;
    logs += counts ? as_long(value) * 0x1p-52f : 0;
    count += counts;
    whole &= !counts || (value == rint(value) && value < 0x1p53);
  }
  const float size = logs / count;
  samples[(sign > 0 ? 0 : source.depth) + k] = (float2)(size, whole);
}

// Only the differences between columns matter, and small ones may be noise. Whole numbers need
// fewest moduli as they are.
__kernel void choose_balance(__global const float2* restrict samples, long depth,
                             __global int* restrict balance, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;

  float total = 0, count = 0;
#pragma unroll 8
  for (int pivot = 0; pivot < PIVOTS; ++pivot) {
    const long at = pivot * depth / PIVOTS;
    const float gap = samples[depth + at].x - samples[at].x;
    total += isnan(gap) ? 0 : gap;
    count += !isnan(gap);
  }
  const float2 a = samples[k], b = samples[depth + k];
  const float shift = (b.x - a.x - total / fmax(count, 1.0f)) / 2;
  balance[k] = isnan(shift) || a.y + b.y == 2 ? 0 : clamp((int)shift, -MOST_SHIFT, MOST_SHIFT);
  if (balance[k] != 0) balance[depth] = true;
}
