// out = x', through tiles in local memory, so that both the reads and the writes are coalesced.
//
// Layout   Both are strided. x is rows by cols.
// Launch   1-D, a group of GROUP for each tile of TILE by TILE, from `first_tile` on. They
//          go down the columns of `out`, because scattered writes cost more than scattered reads.
// Options  WORD: an integer as large as an element, which carries its bits unchanged.

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void transpose(
    __global const WORD* restrict x, long x_offset, long x_ld, long rows, long cols,
    __global WORD* restrict out, long out_offset, long out_ld, long first_tile) {
  __local WORD tile[TILE][TILE + 1];
  const uint tiles_across = (cols + TILE - 1) / TILE;
  const uint number = first_tile + get_group_id(0);
  const long top = (long)(number / tiles_across) * TILE;
  const long left = (long)(number % tiles_across) * TILE;
  const int along = get_local_id(0) % TILE;
  const int first_line = get_local_id(0) / TILE;

  x += x_offset + top + along + (left + first_line) * x_ld;
  WORD words[TILE * TILE / GROUP];
  UNROLL for (int s = 0; s < TILE * TILE / GROUP; ++s) {
    const int line = s * (GROUP / TILE);
    words[s] = top + along < rows && left + first_line + line < cols ? x[line * x_ld] : 0;
  }
  UNROLL for (int s = 0; s < TILE * TILE / GROUP; ++s) {
    tile[first_line + s * (GROUP / TILE)][along] = words[s];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  out += out_offset + left + along + (top + first_line) * out_ld;
  UNROLL for (int line = 0; line < TILE; line += GROUP / TILE) {
    if (left + along < cols && top + first_line + line < rows) {
      out[line * out_ld] = tile[along][first_line + line];
    }
  }
}
