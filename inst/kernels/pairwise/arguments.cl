// The numbers that the pairwise kernels take from the host, shared as tile/arguments.cl is.

// From the driver, for any epilogue.
typedef struct {
  Size columns;  // In all slices together.
  Size resumes;  // Whether an earlier slice has left states in the carry,
  Size pauses;   // and whether a later one will take them up.
} SliceArguments;

// For store.cl. Pair (i, j) lies at offset + i + j * ld, less j (j + 3) / 2 if `packed`.
typedef struct {
  Size offset, ld, packed;
  Size diagonal;              // Pairs with i - j up to this are not stored,
  Size end_i, end_j;          // and nor are those from here on.
  Size marks_ld, first_mark;  // Cell (c, d) has the mark c + d * marks_ld - first_mark.
} StoreArguments;

// For row_sums.cl.
typedef struct {
  Size rows, cols;  // Of the pair of blocks.
  Size own_col;     // Row i is at distance 0 from column i + own_col.
  Size first_weight;
} RowSumArguments;

// For candidates.cl.
typedef struct {
  Size queries;
  Size capacity;  // The slots in one list.
} ListArguments;

// For FILTER_PARAMETERS, there.
typedef struct {
  Size first_index;  // Of the first row of B.
  Size own_row;      // Query i is row i + own_row of B, if any is.
} FilterArguments;

// For strands.cl.
typedef struct {
  Size ld;     // The rows, up to a whole cell.
  Size count;  // Strands for each row.
} StrandArguments;

// For refine.cl.
typedef struct {
  Size lda, ldb, b_rows, depth;
  Size slots;          // The most entries in a list.
  Size only_unserved;  // Whether to leave the other entries as they are.
} RefineArguments;
