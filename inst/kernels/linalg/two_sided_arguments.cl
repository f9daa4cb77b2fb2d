// The numbers of one block of steps of two_sided.cl. C++ includes this file too.
typedef struct {
  Size rows, cols, offset, ld;  // Of the matrix.
  Size begin;                   // The block's first column.
  // The tiles that reach into the trailing matrix, and their numbers without and with the panel's.
  Size tile_row_begin, tile_row_end, tile_col_begin, tile_col_end, matrix_tiles, tiles;
  Size finishers, team;  // The groups that finish a step, and their work-items for each element.
  Size left_ld, right_ld;
  // Where the parts of the workspace start.
  Size left, right, reduced, line, squares, row_sums, col_sums, panel_sums, quadratic_forms;
} ReductionBlock;
