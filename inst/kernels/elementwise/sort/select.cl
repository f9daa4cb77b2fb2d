// A step of radix selection: among the keys that start with each `wanted` prefix,
// counts the digit that comes next.
//
// Layout   x is contiguous. The count of digit d after prefix p is added to counts[p * RADIX + d].
// Launch   1-D, a group for each chunk.
// Options  PREFIXES: the most prefixes.
__kernel IN_GROUPS void count_after_prefixes(__global const WORD* restrict x, long offset,
                                             long length, KEY_PARAMETERS, long shift,
                                             long chunk_length,
                                             __global const ulong* restrict wanted,
                                             long prefix_count, __global uint* restrict counts) {
  __local uint histograms[PREFIXES * RADIX];
  __local WORD prefixes[PREFIXES];
  const long first = get_group_id(0) * chunk_length;
  const uint count = min(chunk_length, length - first);
  const int used = prefix_count;
  const WORD prefix_bits = ~(WORD)(RADIX - 1) << (int)shift;
  x += offset + first;
  for (int k = get_local_id(0); k < used; k += GROUP) prefixes[k] = wanted[k];
  for (int k = get_local_id(0); k < used * RADIX; k += GROUP) histograms[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_ELEMENTS(x, count, {
    const WORD prefix = KEY(bits) & prefix_bits;
    int found = 0;  // By bisection, since the prefixes ascend.
    UNROLL for (int step = PREFIXES / 2; step > 0; step /= 2) {
      if (step < used && prefixes[min(found + step, used - 1)] <= prefix) {
        found = min(found + step, used - 1);
      }
    }
    if (prefixes[found] == prefix) count_one(histograms + found * RADIX + DIGIT(bits));
  })
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = get_local_id(0); k < used * RADIX; k += GROUP) {
    if (histograms[k] > 0) atomic_add(counts + k, histograms[k]);
  }
}
