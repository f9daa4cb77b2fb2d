// The numbers that the pairwise kernels take from the host, shared as tile/arguments.cl is.

// From the driver, for any epilogue.
typedef struct {
  Size columns;  // In all slices together.
  Size resumes;  // Whether an earlier slice has left states in the carry,
  Size pauses;   // and whether a later one will take them up.
} SliceArguments;

// For store.cl. Pair (i, j) is element (first_row + i, first_col + j) of the result.
typedef struct {
  Size offset, ld, packed;  // Where that lies: see Target in src/matrix/pipeline.h.
  Size triangle;            // Whether only elements below the diagonal are stored.
  Size first_row, first_col;
  Size end_i, end_j;  // Pairs from here on are not stored.
} StoreArguments;

// For candidates.cl.
typedef struct {
  Size queries;
  Size capacity;  // The slots in one list.
} ListArguments;

// For select_nearest.cl.
typedef struct {
  Size first_index;  // Of the first row of B.
  Size own_row;      // Query i is row i + own_row of B, if any is.
} FilterArguments;

// For refine.cl.
typedef struct {
  Size lda, ldb, b_rows, depth;
  Size first_index;    // Of the first row of B.
  Size slots;          // The most entries in a list.
  Size only_unserved;  // Whether to leave the other entries as they are.
} RefineArguments;
