// Stream compaction: the positions of the TRUE elements of a contiguous logical vector, in two
// launches. The first has no `out`, and counts those of each chunk. The second gets in `counts`
// their exclusive prefix sum, which is where each chunk starts.
//
// Launch   1-D, a work-item for each chunk in [begin, end).
// Edges    With `keeps_na`, an NA element is listed too, as -1.
__kernel void which(__global const logical* restrict x, long offset, long length, long chunk_length,
                    int keeps_na, __global uint* restrict counts, __global int* restrict out,
                    long begin, long end) {
  const long chunk = begin + get_global_id(0);
  if (chunk >= end) return;
  uint count = out ? counts[chunk] : 0;
  for (long r = chunk * chunk_length; r < min(length, (chunk + 1) * chunk_length); ++r) {
    const logical value = x[offset + r];
    if (value == 0 || (is_na_logical(value) && !keeps_na)) continue;
    if (out) out[count] = is_na_logical(value) ? -1 : (int)r;
    ++count;
  }
  if (!out) counts[chunk] = count;
}
