// Forward substitution in a diagonal block of a triangular solve (trsm), by strips of rows. It
// follows strips.cl.
//
// A work-item keeps a row of the right sides in registers. A strip's rows pass through local memory
// to one work-item for each side, which substitutes without a barrier. Then the rows below take the
// whole strip at once.
//
// Options  SIDES: the right sides of a group.

#define FOR_SIDES UNROLL for (int q = 0; q < SIDES; ++q)

// Overwrites b with the solution of t x = b, for the lower triangle of t.
//
// Launch   1-D, a group for each SIDES columns of b, with a work-item for each row, and at least
//          STRIP and SIDES.
// Edges    With `unit`, the diagonal counts as ones.
__kernel void trsm_block(VIEW(t), long rows, int unit, VIEW(b), long cols) {
  __local REAL corner[STRIP][STRIP + 2] PAIRED;  // A row ends with its diagonal and the inverse.
  __local REAL sides[STRIP][SIDES + 2] PAIRED;
  __local REAL solved[STRIP][SIDES] PAIRED;
  const int row = get_local_id(0), order = rows;
  const long first = get_group_id(0) * SIDES;
  const int count = min(cols - first, (long)SIDES);
  const int width = row < order ? row : 0;  // Of the row, left of the diagonal.

  REAL x[SIDES], own[STRIP], ahead[STRIP];
  __global const REAL* in_b = &AT(b, row, first);
  __global const REAL* in_t = &AT(t, row, 0);
  FOR_SIDES x[q] = row < order && q < count ? in_b[q * b_col_stride] : 0;
  FOR_STRIP(k) ahead[k] = k < width ? in_t[k * t_col_stride] : 0;
  const REAL diagonal = !unit && row < order ? in_t[row * t_col_stride] : 1;
  const REAL inverse = 1 / diagonal;

  int top = 0;
  do {
    in_t += STRIP * t_col_stride;
    FOR_STRIP(k) {
      own[k] = ahead[k];
      ahead[k] = top + STRIP + k < width ? in_t[k * t_col_stride] : 0;
    }
    if (row >= top && row < top + STRIP) {
      FOR_STRIP(k) corner[row - top][k] = own[k];
      corner[row - top][STRIP] = diagonal;
      corner[row - top][STRIP + 1] = inverse;
      FOR_SIDES sides[row - top][q] = x[q];
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (row < SIDES) {
      REAL found[STRIP];
      FOR_STRIP(i) {
        REAL rest = sides[i][row];
        FOR_STRIP(k) if (k < i) rest = fma(-corner[i][k], found[k], rest);
        found[i] = quotient(rest, corner[i][STRIP], corner[i][STRIP + 1]);
      }
      FOR_STRIP(i) solved[i][row] = found[i];
      // Whatever is not finite reaches the last row, and may be the fault of quotient().
      if (!isfinite(found[STRIP - 1])) {
#pragma nounroll
        for (int i = 0; i < STRIP; ++i) {
          REAL rest = sides[i][row];
#pragma nounroll
          for (int k = 0; k < i; ++k) rest = fma(-corner[i][k], solved[k][row], rest);
          solved[i][row] = DIVIDE(rest, corner[i][STRIP]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (width >= top + STRIP) FOR_STRIP(k) FOR_SIDES x[q] = fma(-own[k], solved[k][q], x[q]);
    // The first work-items have the least to do.
    for (int e = row; e < STRIP * SIDES; e += get_local_size(0)) {
      const int i = e % STRIP, q = e / STRIP;
      if (top + i < order && q < count) AT(b, top + i, first + q) = solved[i][q];
    }
  } while ((top += STRIP) < order);
}
