// State k of `to` becomes state k of `from`, moved ahead by first + k * step units of `jumps`.
//
// Layout   A state is a row of six columns. A `from` of one row serves every k.
// Launch   1-D, a work-item for each k in [begin, end).
__kernel void advance(__global const int* restrict from, long offset, long from_rows,
                      __global int* restrict to, long to_rows, __global const uint* restrict jumps,
                      long first, long step, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const mrg31k3p state = mrg31k3p_load(from + offset + (from_rows == 1 ? 0 : k), from_rows);
  mrg31k3p_store(jump_ahead(state, jumps, first + k * step), to + k, to_rows);
}
