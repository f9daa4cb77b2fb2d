// The numbers that the tiled loop takes from the host. C++ includes this file too, so both sides
// have one layout. OpenCL 1.2 allows no buffer in a structure, so those travel beside it.

typedef struct {
  Size offset, ld;  // `ld` is the leading dimension.
  Size rows;
} OperandArguments;

typedef struct {
  OperandArguments a, b;
  Size depth;        // The columns of both.
  Size split_depth;  // Those in one split of split-K.
} TileArguments;

// For gemm.cl. Element (i, j) of C is at offset + i + j * ld.
typedef struct {
  Size offset, ld;
  Size split_stride;  // From one split's C to the next.
  Size lower;         // Whether only the lower triangle is computed,
  Size mirrored;      // and whether it is stored on both sides.
} GemmArguments;
