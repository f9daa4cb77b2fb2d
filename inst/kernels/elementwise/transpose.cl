// out = x', through squares of local memory, so that both the reads and the writes are contiguous.
//
// Layout   Both are strided. x is rows by cols.
// Launch   1-D, a group of GROUP for each square of SIDE by SIDE, from `first_square` on. They
//          go down the columns of `out`, because scattered writes cost more than scattered reads.
// Options  WORD: an integer as large as an element, which carries its bits unchanged.

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void transpose(
    __global const WORD* restrict x, long x_offset, long x_stride, long rows, long cols,
    __global WORD* restrict out, long out_offset, long out_stride, long first_square) {
  __local WORD square[SIDE][SIDE + 1];
  const uint across = (cols + SIDE - 1) / SIDE;
  const uint number = first_square + get_group_id(0);
  const long top = (long)(number / across) * SIDE;
  const long left = (long)(number % across) * SIDE;
  const int along = get_local_id(0) % SIDE;
  const int first_line = get_local_id(0) / SIDE;

  x += x_offset + top + along + (left + first_line) * x_stride;
  WORD words[SIDE * SIDE / GROUP];
  UNROLL for (int s = 0; s < SIDE * SIDE / GROUP; ++s) {
    const int line = s * (GROUP / SIDE);
    words[s] = top + along < rows && left + first_line + line < cols ? x[line * x_stride] : 0;
  }
  UNROLL for (int s = 0; s < SIDE * SIDE / GROUP; ++s) {
    square[first_line + s * (GROUP / SIDE)][along] = words[s];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  out += out_offset + left + along + (top + first_line) * out_stride;
  UNROLL for (int line = 0; line < SIDE; line += GROUP / SIDE) {
    if (left + along < cols && top + first_line + line < rows) {
      out[line * out_stride] = square[along][first_line + line];
    }
  }
}
