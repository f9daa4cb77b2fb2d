// Merges pairs of centroids for Ward's method. A centroid is the sum of a high and a low part, so
// that the gap between two is accurate even if it is tiny beside them.
//
// Layout   `high` and `low` are 2 count by depth. Row i becomes the mean of itself and row
//          count + i, in which that one has the share numbers[i]. That number gives way to the
//          square of their distance.
// Launch   1-D, a work-item for each pair in [begin, end).
// Options  REAL: the type of all values.
__kernel void merge_centroids(__global REAL* restrict high, __global REAL* restrict low, long count,
                              long depth, __global REAL* restrict numbers, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const REAL share = numbers[i];
  REAL square = 0;
  for (long at = i; at < 2 * count * depth; at += 2 * count) {
    const REAL own = high[at], gap = (high[at + count] - own) + (low[at + count] - low[at]);
    square += gap * gap;
    // Knuth's two-sum.
    const REAL step = low[at] + share * gap, sum = own + step, taken = sum - own;
    high[at] = sum;
    low[at] = (own - (sum - taken)) + (step - taken);
  }
  numbers[i] = square;
}
