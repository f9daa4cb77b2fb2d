// The epilogue that reduces: for each row of a tile, the sum of a fused expression of its
// distances, times the columns' weights. No distance is stored.
//
// Layout   The sum of row i over the t-th tile of columns is parts[i + t * rows], where the rows
//          run to a whole cell. Cell (c, d) is number c + d * rows / CELL. It has a byte in
//          `unserved`, and a bit for each pair in `left_out`.
// Options  DISTANCE: the type of the distances, which are the expression's one leaf.
//          WEIGHTED: whether there are weights. IS_LAST: whether the pass serves every pair.
//          REPAIR: whether it takes only the pairs that were left out.
// Edges    An UNSERVED pair is left out, and its cell is marked.

#ifdef NEVER_NA
#define IS_PLAIN 1
#else
#define IS_PLAIN 0
#endif

#define SUMS_ROWS
#define EPILOGUE_PARAMETERS                                                                 \
  const RowSumArguments block, __global const REAL *restrict weights, __global REAL *parts, \
      __global uchar *unserved, __global uint *left_out, EXPRESSION_PARAMETERS

typedef struct {
  int rows, cols, own_col;
  __global const REAL* restrict weights;
  __global REAL* parts;
  __global uchar* unserved;
  __global uint* left_out;
  const ExpressionArguments* expression;
  __global long* flags;
} Epilogue;

#define PADDED(rows) (((rows) + CELL - 1) / CELL * CELL)
#define OWN_CELL (tile.i / CELL + tile.j / CELL * (PADDED((int)block.rows) / CELL))
#define READ_EPILOGUE                                                                         \
  {                                                                                           \
    block.rows, block.cols, block.own_col, weights + block.first_weight, parts,               \
        unserved + OWN_CELL, left_out + (long)OWN_CELL*(CELL * CELL / 32), &expression, flags \
  }

INLINE bool wants(const Epilogue* sums, int i, int j, int rows) {
  return i < sums->rows && j < sums->cols;
}

INLINE REAL add_one(const Epilogue* sums, REAL sum, REAL distance, int i, int j) {
  // A row is at distance 0 from itself, as a plain direct sum finds anyway.
  if (!(IS_PLAIN && IS_LAST) && j - i == sums->own_col) distance = 0;
  const bool inside = wants(sums, i, j, 1);
  __global uint* word = sums->left_out + ((uint)j % CELL * CELL + (uint)i % CELL) / 32;
  const uint bit = 1u << (uint)i % 32;
  const bool served = REPAIR ? (*word & bit) != 0 : IS_LAST || !IS_UNSERVED(distance);
  if (!IS_LAST && inside && !served) {
    *sums->unserved = 1;
    atomic_or(word, bit);
  }
  const Inputs inputs = {IS_PLAIN || distance == distance ? (DISTANCE)distance : NA(DISTANCE)};
  const bool keeps_na = !(QUICK_FIRST && IS_PLAIN && RANK(DISTANCE) == RANK_double);
  const EXPRESSION_TYPE value =
      run_steps(inputs, sums->expression, inside && served ? sums->flags : 0, keeps_na);
  const REAL term = WIDEN(EXPRESSION_TYPE, REAL, value);
  const REAL after =
      WEIGHTED ? fma(term, sums->weights[min(j, sums->cols - 1)], sum) : add_keeping_na(sum, term);
  return j < sums->cols && served ? after : sum;
}

INLINE lanes add_pair(const Epilogue* sums, const Metric* metric, lanes sum, State state, int i,
                      int j) {
  const lanes distance = finish(metric, state, i, j);
#if LANES == 1
  return add_one(sums, sum, distance, i, j);
#else
  REAL each[LANES], totals[LANES];
  STORE_LANES(distance, each);
  STORE_LANES(sum, totals);
  for (int lane = 0; lane < LANES; ++lane) {
    totals[lane] = add_one(sums, totals[lane], each[lane], i + lane, j);
  }
  return LOAD_LANES(totals);
#endif
}

INLINE void consume_sum(const Epilogue* sums, lanes sum, int i, int left) {
  STORE_LANES(sum, sums->parts + i + (long)(left / TILE_COLS) * PADDED(sums->rows));
}
