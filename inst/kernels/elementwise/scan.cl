// The inclusive scan (prefix sum) of one line, by reduce-then-scan.

// Launch   1-D, a work-item for each chunk in [begin, end).
__kernel void reduce_chunks(__global const X* restrict x, long offset, long length,
                            long first_index, long chunk_length, __global State* restrict parts,
                            long begin, long end) {
  const long chunk = begin + get_global_id(0);
  if (chunk >= end) return;
  State state = start();
  for (long r = chunk * chunk_length; r < min(length, (chunk + 1) * chunk_length); ++r) {
    add(&state, x[offset + r], 0, first_index + r, false);
  }
  parts[chunk] = state;
}

// An exclusive scan: replaces each chunk's state with that of everything before it. `carry` links
// the blocks.
//
// Launch   1-D; only the first work-item works.
__kernel void scan_partials(__global State* restrict parts, long chunks,
                            __global State* restrict carry, int has_carry) {
  if (get_global_id(0) != 0) return;
  State before = has_carry ? *carry : start();
  for (long chunk = 0; chunk < chunks; ++chunk) {
    const State own = parts[chunk];
    parts[chunk] = before;
    merge(&before, own);
  }
  *carry = before;
}

// Launch   1-D, a work-item for each chunk in [begin, end).
__kernel void scan(__global const X* restrict x, long offset, long length, long first_index,
                   long chunk_length, __global const State* restrict parts,
                   __global OUT* restrict out, long out_offset, long begin, long end) {
  const long chunk = begin + get_global_id(0);
  if (chunk >= end) return;
  State state = parts[chunk];
  for (long r = chunk * chunk_length; r < min(length, (chunk + 1) * chunk_length); ++r) {
    add(&state, x[offset + r], 0, first_index + r, false);
    out[out_offset + r] = finish(state);
  }
}
