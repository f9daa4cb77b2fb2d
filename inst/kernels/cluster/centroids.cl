// Merges pairs of centroids for Ward's method. A centroid is the sum of a high and a low part, so
// that the gap between two is accurate even if it is tiny beside them.
//
// Layout   `parts` is 2 count by 2 depth, with each low column after its high one. Row i becomes
//          the mean of itself and row count + i, in which that one has the share numbers[i]. That
//          number gives way to the square of their distance, and numbers[count + i] to the length
//          of the new low part.
// Launch   1-D, a work-item for each pair in [begin, end).
// Options  REAL: the type of all values.
__kernel void merge_centroids(__global REAL* restrict parts, long count, long depth,
                              __global REAL* restrict numbers, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const REAL share = numbers[i];
  REAL square = 0, low_length = 0;
  for (long high = i; high < 4 * count * depth; high += 4 * count) {
    const long low = high + 2 * count;
    const REAL own = parts[high];
    const REAL gap = (parts[high + count] - own) + (parts[low + count] - parts[low]);
    square += gap * gap;
    // Knuth's two-sum.
    const REAL step = parts[low] + share * gap, sum = own + step, taken = sum - own;
    const REAL lost = (own - (sum - taken)) + (step - taken);
    parts[high] = sum;
    parts[low] = lost;
    low_length = hypot(low_length, lost);
  }
  numbers[i] = square;
  numbers[count + i] = low_length;
}
