// Lists all the pairs of cells of a block for loop.cl, or with `lower` those from the diagonal
// down. The order is that of list_cells() in src/tile/loop.cpp, which takes longer than a short
// product can hide.
//
// Launch   1-D, a work-item for each row of cells and each two columns in [begin, end).
// Edges    Cells get no numbers.

#define STRIP 16  // Cells.

// In the first `rows` of a strip. A lower one starts on the diagonal.
INLINE long pairs_in(long rows, long width, bool lower) {
  const long rising = lower ? min(rows, width) : 0;
  return (rising + 1) * (rising + 1) / 4 + (rows - rising) * ((width + 1) / 2);
}

__kernel void list_pairs(__global int4* restrict pairs, long down, long across, long lower,
                         long begin, long end) {
  const long item = begin + get_global_id(0);
  const long row = item % down, col = item / down * 2, left = col / STRIP * STRIP;
  const long last = lower ? min(row, across - 1) : across - 1;
  if (item >= end || col > last) return;

  long place =
      pairs_in(row - lower * left, min(across - left, (long)STRIP), lower) + (col - left) / 2;
  for (long before = 0; before < left; before += STRIP)
    place += pairs_in(down - lower * before, STRIP, lower);
  pairs[place] =
      (int4)(row * PANEL_ROWS, col * PANEL_ROWS, col < last ? (col + 1) * PANEL_ROWS : -1, 0);
}
