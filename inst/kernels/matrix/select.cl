// Gather and scatter of chosen elements of a view: the k-th is in chosen row k % chosen_rows and
// chosen column k / chosen_rows.
//
// Layout   `offset` to `skip` are the view's window (src/matrix/matrix.h). `triangle` is the order
//          of a packed triangle with this `diagonal`, or 0 for a dense storage. A null list stands
//          for the range from `first_row` or `first_col`. `other` is contiguous.
// Launch   1-D, a work-item for each k in [begin, end); the surplus ones do nothing.
// Options  X, OTHER: element types. The one written is the same or wider.
// Edges    An index of -1 is NA: gather gives NA, and scatter skips it.

#define SELECT_PARAMETERS                                                                         \
  __global X *restrict x, long rows, long offset, long run, long inner, long outer, long skip,    \
      long triangle, X diagonal, __global const long *row_list, long first_row, long chosen_rows, \
      __global const long *col_list, long first_col, __global OTHER *restrict other,              \
      long other_offset, long other_size, long begin, long end

#define CHOSEN_POSITION(k)                             \
  locate(chosen(row_list, first_row, k % chosen_rows), \
         chosen(col_list, first_col, k / chosen_rows), rows, offset, run, inner, outer, skip)

INLINE long chosen(__global const long* list, long first, long k) {
  return list ? list[k] : first + k;
}

INLINE long locate(long i, long j, long rows, long offset, long run, long inner, long outer,
                   long skip) {
  if (i < 0 || j < 0) return -1;
  if (run == rows && skip == 0) return offset + i * inner + j * outer;
  const long position = i + j * rows + skip;
  return offset + position % run * inner + position / run * outer;
}

__kernel void gather(SELECT_PARAMETERS) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long position = CHOSEN_POSITION(k);
  X value = NA(X);
  if (position >= 0 && triangle == 0) {
    value = x[position];
  } else if (position >= 0) {
    const long row = max(position % triangle, position / triangle);
    const long col = min(position % triangle, position / triangle);
    value = row == col ? diagonal : x[col * triangle + row - col * (col + 3) / 2 - 1];
  }
  other[k] = WIDEN(X, OTHER, value);
}

// Recycles `other`. The storage is dense.
__kernel void scatter(SELECT_PARAMETERS) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long position = CHOSEN_POSITION(k);
  if (position >= 0) x[position] = other[other_offset + k % other_size];
}
