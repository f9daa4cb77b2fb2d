// A level of a bottom-up merge sort that counts inversions: the pairs of a line whose earlier
// element is the greater. Sorted runs of `width` merge in pairs. Each element finds its place in
// the other run by bisection, and one of the later run adds to its tally, times `sign`, those that
// it passes. Over all levels a tally moves by less than `length`.
//
// Launch   1-D, a work-item for each element in [begin, end).
// Edges    Elements compare as unsigned, so an integer NA is the greatest.
__kernel void merge_runs(__global const uint* restrict x, __global uint* restrict out, long length,
                         long width, long sign, __global int* restrict tallies, long begin,
                         long end) {
  if (begin + get_global_id(0) >= end) return;
  const uint at = begin + get_global_id(0);
  const uint i = at % (uint)length;
  const uint run = width;
  const bool later = (i & run) != 0;
  const uint other_first = (i ^ run) & ~(run - 1);
  const uint other_count = other_first < length ? min(run, (uint)length - other_first) : 0;
  const long line_start = at - i;
  const uint value = x[at];
  uint before = 0;
  for (uint step = run; step > 0; step /= 2) {
    if (before + step <= other_count &&
        x[line_start + other_first + before + step - 1] < value + later) {
      before += step;
    }
  }
  out[line_start + (i & ~run) + before] = value;
  if (later) tallies[at] += (int)sign * (int)(run - before);
}
