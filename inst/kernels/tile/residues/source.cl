// What the kernels that read an operand of a product by residues share.
//
// Layout   Element (i, k) is at offset + i * row_stride + k * col_stride. Row i is scaled by
//          2^shifts[i], and column k by 2^(sign * balance[k]). Null stands for zeros.
//          balance[depth] says whether any other is not zero.
// Options  STORED: the element type.

#define SOURCE_PARAMETERS                                          \
  const SourceArguments source, __global const STORED *restrict x, \
      __global const int *restrict balance, long sign
#define ELEMENT(i, k) ((double)x[source.offset + (i)*source.row_stride + (k)*source.col_stride])
#define COLUMN_SHIFT(k) (balanced ? (int)sign * balance[k] : 0)
#define IS_BALANCED (balance && balance[source.depth])
