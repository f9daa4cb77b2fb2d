// out[i, j] = FUNCTION(x[i, j], y[i, j], z[i, j]), with a function from functions/.
//
// Layout   Element (i, j) of an operand is at offset + i * row_stride + j * col_stride, and a
//          stride of 0 broadcasts it. A null operand stands for its scalar `_value`. `out` may be
//          an operand.
// Launch   1-D groups of GROUP, each for ITEMS * GROUP of the elements in [begin, end).
// Options  X, Y, Z: the types stored, which are widened to WORK. OUT: the result's.
//          FLAT: whether there is just one column, which saves a division.
//          KEEPS_NAN: whether a NaN result takes the bits of a NaN operand, so that NA stays NA.
// Edges    `warning_flag`, unless null, is set if a function asks for a warning or makes a new NaN.

#define OPERAND(T, name)                                                                      \
  __global const T *name, long name##_offset, long name##_row_stride, long name##_col_stride, \
      WORK name##_value

#define READ(T, name, into)                                                               \
  into = name##_value;                                                                    \
  if (name) {                                                                             \
    const T stored = name[name##_offset + i * name##_row_stride + j * name##_col_stride]; \
    into = WIDEN(T, WORK, stored);                                                        \
  }

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(
    __global OUT* out, long offset, long ld, long rows, __global uint* warning_flag, OPERAND(X, x),
    OPERAND(Y, y), OPERAND(Z, z), long begin, long end) {
  const long first = begin + get_group_id(0) * (ITEMS * GROUP) + get_local_id(0);

  // All the loads come first, so that they are in flight together.
  WORK a[ITEMS], b[ITEMS], c[ITEMS];
  long out_index[ITEMS];
  UNROLL for (int item = 0; item < ITEMS; ++item) {
    const long k = min(first + item * GROUP, end - 1);
    const long j = FLAT ? 0 : k / rows;
    const long i = k - j * rows;
    out_index[item] = offset + i + j * ld;
    if (first + item * GROUP >= end) continue;
    READ(X, x, a[item])
    READ(Y, y, b[item])
    READ(Z, z, c[item])
  }

  UNROLL for (int item = 0; item < ITEMS; ++item) {
    if (first + item * GROUP >= end) continue;
    bool warn = false;
    OUT value = FUNCTION(a[item], b[item], c[item], &warn);
#if KEEPS_NAN
    if (value != value) {
      const bool from_a = a[item] != a[item];
      warn = !from_a && b[item] == b[item];
      value = warn ? NAN : from_a ? a[item] : b[item];
    }
#endif
    if (warn && warning_flag) *warning_flag = 1;
    out[out_index[item]] = value;
  }
}
