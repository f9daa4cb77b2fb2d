// Sums of consecutive rows by group (a segmented reduction), with reductions/sum.cl. The groups are
// cut into pieces, so that neither kernel has a long loop, whatever their sizes.
//
// Layout   Piece p is the rows [piece_starts[p], piece_starts[p + 1]), and group g is the pieces
//          [group_starts[g], group_starts[g + 1]). Its state for column j is parts[j * pieces + p].

// Launch   1-D, a work-item for each piece of each column in [begin, end).
__kernel void sum_pieces(__global const X* restrict x, long offset, long ld,
                         __global const int* restrict piece_starts, long pieces, int na_rm,
                         __global State* restrict parts, long begin, long end) {
  const long at = begin + get_global_id(0);
  if (at >= end) return;
  const long piece = at % pieces;
  x += offset + at / pieces * ld;
  State state = start();
  for (int i = piece_starts[piece]; i < piece_starts[piece + 1]; ++i)
    add(&state, x[i], 0, i, na_rm);
  parts[at] = state;
}

// The first group may have begun in the last block of rows, which left `carried`. The last group
// leaves `carry`.
//
// Launch   1-D, a work-item for each group of each column in [begin, end).
__kernel void sum_groups(__global const State* restrict parts, long pieces,
                         __global const int* restrict group_starts, long groups,
                         __global const State* restrict carried, __global State* restrict carry,
                         __global OUT* restrict out, long out_offset, long out_ld, long begin,
                         long end) {
  const long at = begin + get_global_id(0);
  if (at >= end) return;
  const long group = at % groups;
  const long col = at / groups;
  State state = carried && group == 0 ? carried[col] : start();
  for (int p = group_starts[group]; p < group_starts[group + 1]; ++p) {
    merge(&state, parts[col * pieces + p]);
  }
  if (group == groups - 1) carry[col] = state;
  out[out_offset + group + col * out_ld] = finish(state);
}
