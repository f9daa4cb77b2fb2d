// The numbers that the tiled loop takes from the host. C++ includes this file too, so both sides
// have one layout. OpenCL 1.2 allows no buffer in a structure, so those travel beside it.

typedef struct {
  Size offset, ld;  // `ld` is the leading dimension.
  Size rows;
  Size transposed;
} OperandArguments;

typedef struct {
  OperandArguments a, b;
  Size depth;        // The columns of both.
  Size split_depth;  // Those in one split of split-K.
  Size lower;        // Whether all cells means only the strips from the diagonal down.
} TileArguments;

// For gemm.cl. Element (i, j) of C is at offset + i + j * ld.
typedef struct {
  Size offset, ld;
  Size split_stride;  // From one split's C to the next.
  Size lower;         // Whether only the lower triangle is computed,
  Size mirrored;      // and whether it is stored on both sides.
} GemmArguments;

// For narrow/loop.cl. A unit of work is one plane of one pair of cells.
typedef struct {
  Size steps;             // Panels along the columns.
  Size last_parts;        // The parts of 32 bytes that are in use in the last of them.
  Size a_plane, b_plane;  // Bytes from one plane to the next.
  Size first, pairs;      // The range of the list of pairs.
  Size units;
  Size lefts;           // With GRID: how many of the list's numbers are rows of B.
  Size repeat, stride;  // A group runs `repeat` units, `stride` apart.
} NarrowArguments;

// For the kernels of residues/ that read an operand.
typedef struct {
  Size offset;
  Size row_stride, col_stride;
  Size rows, depth;
} SourceArguments;

// For residues/measure.cl: what the host needs to know of a cell of rows.
typedef struct {
  int unservable;  // Whether a row is. The rest concerns the other rows.
  int exact_bits;  // The most sixteenths of bits in a row's length, when it is scaled to be whole.
  int exceeds_int8;  // Whether an element then does.
  int occupied;      // The sum of the rows' effective numbers of non-zero elements.
} CellSummary;
