// A strided view of a matrix of REAL, as four parameters of a kernel.
//
// Layout   Element (i, j) is at offset + i * row_stride + j * col_stride, so the same kernel serves
//          a matrix, its transpose, and either in reverse order.

#define VIEW(name) \
  __global REAL *name, long name##_offset, long name##_row_stride, long name##_col_stride
#define AT(name, i, j) name[name##_offset + (i)*name##_row_stride + (j)*name##_col_stride]
