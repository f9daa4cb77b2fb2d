// Takes `taken` elements from each line: out[i, l] = x[positions[i, l], l].
//
// Layout   All are contiguous, and positions count from 1. With a `positions_ld` of 0, one list of
//          them serves every line.
// Launch   1-D, a work-item for each element of `out` in [begin, end).
// Options  WORD: an integer as large as an element.
__kernel void take(__global const WORD* restrict x, long x_offset, long length,
                   __global const uint* restrict positions, long positions_offset,
                   long positions_ld, long taken, __global WORD* restrict out, long out_offset,
                   long begin, long end) {
  if (begin + get_global_id(0) >= end) return;
  const uint at = begin + get_global_id(0);
  const long line = at / (uint)taken;
  const long position = positions[positions_offset + line * positions_ld + at % (uint)taken];
  out[out_offset + at] = x[x_offset + line * length + position - 1];
}
