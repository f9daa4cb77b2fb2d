// The steps of a reduction to tridiagonal or bidiagonal form (LAPACK's latrd and labrd). The matrix
// stands for a - left right': see two_sided.h. A step reflects `line`, which is one of its columns
// or rows, in two phases: multiply_tile() and finish_step(). `squares` has the parts of that line's
// sum of squares after its first element. Step -1 has only the second phase, and fetches the line.
//
// Layout   A tile leaves its share of a product in a column of `row_sums`, `col_sums` or
//          `panel_sums`. `reduced` interleaves the diagonal and the off-diagonal of the result.
// Options  SYMMETRIC: whether only the lower triangle is read. TERMS: the columns of a panel.
//          TILE_ROWS, TILE_COLS: the first is a multiple of the second.
//          SERIAL: whether a tile is the job of one work-item, as suits a CPU. Otherwise a
//          work-item takes 4 rows by MICRO_COLS columns of it.
//          CHAINED: whether one launch can run many phases, which needs PTX.

#define REAL2 CAT(REAL, 2)
#define REAL4 CAT(REAL, 4)
#define ROW_LANES (TILE_ROWS / 4)
#define COL_LANES (TILE_COLS / MICRO_COLS)
#define PARTS (SERIAL || GROUP < TERMS ? 1 : GROUP / TERMS)

// The elements of local memory that each phase needs.
#define TILE_ROOM \
  (SERIAL ? 2 * TILE_ROWS : GROUP + SPAN + COL_LANES * TILE_ROWS + TILE_COLS * (ROW_LANES + 1))
#define FINISH_ROOM (5 * GROUP + 3 * SPAN + (PARTS + 2) * TERMS)

DEFINE_GROUP_TOTAL(group_sum, REAL, +)
DEFINE_GROUP_TOTAL(group_sums, REAL2, +)

#define BLOCK_PARAMETERS                                                            \
  const ReductionBlock block, __global const REAL *restrict a, __global REAL *work, \
      __global REAL *q, __global REAL *p
#define BLOCK_ARGUMENTS block, a, work, q, p

// For a choice between the block's fields. A conditional would index it, which crashes rusticl.
#define EITHER(condition, yes, no) select((long)(no), (long)(yes), (long)(condition))

typedef struct {
  bool transposed;  // Whether the reflector comes from the right.
  int top, first;   // Where its vector u starts, and where its product with the matrix does.
  int terms;        // The columns of the panels so far.
  long own, own_ld, other, other_ld;  // The panel that takes u, and the other.
} Step;

INLINE void describe_step(const ReductionBlock block, int number, Step* step) {
  step->transposed = !SYMMETRIC && (number & 1);
  step->first = block.begin + (SYMMETRIC ? number : number >> 1) + 1;
  step->top = SYMMETRIC || step->transposed ? step->first : step->first - 1;
  step->terms = SYMMETRIC ? 2 * number : number;
  step->own = EITHER(step->transposed, block.right, block.left);
  step->other = EITHER(step->transposed, block.left, block.right);
  step->own_ld = EITHER(step->transposed, block.right_ld, block.left_ld);
  step->other_ld = EITHER(step->transposed, block.left_ld, block.right_ld);
}

#if CHAINED
// Groups count themselves in `done` as they end, and each waits for those of all earlier phases.
// Those have lower numbers, and so have started already, however few run at once. Should a wait
// last about a second all the same, GAVE_UP ends all waits, and the host repeats the block.
#define WAIT_PARAMETERS , __global int *done, int awaited
#define AWAIT() await_groups(done, awaited)

INLINE void await_groups(__global int* done, int awaited) {
  if (get_local_id(0) == 0) {
    int count, tries = 0;
    do {
      __asm__ volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(count) : "l"(done) : "memory");
      if (++tries == PATIENCE) atomic_or(done, GAVE_UP);
    } while (count < awaited);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
}
#else
#define WAIT_PARAMETERS
#define AWAIT()
#endif

// As larfg, but scaled so that tau is 1: I - u u' leaves `beta` of the line, followed by zeros. The
// vector u is `head`, followed by the rest of the line times `scale`. It is 0 if nothing is to do.
typedef struct {
  REAL beta, head, scale;
} Reflector;

INLINE void find_reflector(REAL alpha, REAL below, Reflector* found) {
  const bool reflects = below > NEGLIGIBLE;
  const REAL beta = reflects ? -copysign(sqrt(fma(alpha, alpha, below)), alpha) : alpha;
  found->beta = beta;
  found->scale = reflects ? 1 / sqrt(beta * (beta - alpha)) : 0;
  found->head = (alpha - beta) * found->scale;
}

#define VECTOR_ELEMENT(i, of_line) ((i) == top ? reflector.head : (of_line)*reflector.scale)

// The row and column of a tile, among `down` rows or in a lower triangle.
INLINE int2 place_tile(int number, int down, bool lower) {
  if (!lower) return (int2)(number % down, number / down);
  const int ratio = TILE_ROWS / TILE_COLS;
  int row = native_sqrt(2.0f * (number / ratio) + 1);
  if (ratio * (row * (row + 1) / 2) > number) --row;
  return (int2)(row, number - ratio * (row * (row + 1) / 2));
}

// Finds u, and multiplies a tile of the matrix or of the panel by it. Of a symmetric matrix, a tile
// serves its mirror image too, and leaves its share of u' a u in `quadratic_forms`. That matrix is
// shifted by its first diagonal element, which cancels in the update, and so spares the sums their
// largest term and clustered values most of their rounding.
INLINE void multiply_tile(BLOCK_PARAMETERS, int number, int task,
                          __local REAL* room WAIT_PARAMETERS) {
  Step step;
  describe_step(block, number, &step);
  const int id = get_local_id(0);
  const int top = step.top;
  // A step starts with the tiles that the one before has left in the cache.
  const int matrix_tiles = block.matrix_tiles;
  const bool in_panel = task >= matrix_tiles;
  const int tile = in_panel ? task - matrix_tiles : number & 1 ? matrix_tiles - 1 - task : task;
  const bool lower = SYMMETRIC && !in_panel;
  const int2 place = place_tile(tile, block.tile_row_end - block.tile_row_begin, lower);
  const int tile_row = place.x + block.tile_row_begin;
  const int tile_col = place.y + (in_panel ? 0 : block.tile_col_begin);
  const int row = tile_row * TILE_ROWS, col = tile_col * TILE_COLS;

  const bool sums_cols = in_panel || !step.transposed;
  const bool sums_rows = lower || !sums_cols;
  const bool keeps_vector = in_panel && tile_col == 0;
  const int row_begin = sums_cols ? top : step.first;
  const int row_end = EITHER(in_panel && step.transposed, block.cols, block.rows);
  const int col_begin = in_panel ? 0 : sums_cols ? step.first : top;
  const int col_end = EITHER(in_panel, step.terms, block.cols);
  const long ld = EITHER(in_panel, step.own_ld, block.ld);
  __global const REAL* source = (in_panel ? work : a) + EITHER(in_panel, step.own, block.offset);
  __global const REAL* line = work + block.line;
  __global REAL* row_out = work + block.row_sums + tile_col * block.rows;
  __global REAL* col_out = work + EITHER(in_panel, block.panel_sums + tile_row * (long)TERMS,
                                         block.col_sums + tile_row * block.cols);
  __global REAL* in_own = work + step.own + step.terms * ld;
  __global REAL* kept = (step.transposed ? p : q) + (step.first - 1) * (long)row_end;
  const REAL shift = lower ? source[top + top * ld] : 0;
  REAL below = 0, quadratic = 0;
  Reflector reflector;

#if SERIAL
  __local REAL *u = room, *across = room + TILE_ROWS;
  for (int k = 0; k < block.finishers; ++k) below += work[block.squares + k];
  find_reflector(line[top], below, &reflector);
  const int begin = max(row_begin - row, 0), end = min(row_end - row, TILE_ROWS);
  for (int i = begin; i < end; ++i) {
    u[i] = sums_cols ? VECTOR_ELEMENT(row + i, line[row + i]) : 0;
    across[i] = 0;
    if (keeps_vector) in_own[row + i] = kept[row + i] = u[i];
  }
  for (int j = max(col, col_begin); j < min(col + TILE_COLS, col_end); ++j) {
    __global const REAL* column = source + row + j * ld;
    const REAL factor = sums_rows ? VECTOR_ELEMENT(j, line[j]) : 0;
    int i = lower ? max(begin, j - row) : begin;
    if (lower && i == j - row) {
      across[i] = fma(column[i] - shift, factor, across[i]);
      ++i;
    }
    REAL4 sums = 0;
    for (; i + 4 <= end; i += 4) {
      const REAL4 values = vload4(0, column + i);
      if (sums_cols) sums = fma(values, vload4(0, u + i), sums);
      if (sums_rows) vstore4(fma(values, (REAL4)factor, vload4(0, across + i)), 0, across + i);
    }
    REAL sum = (sums.x + sums.y) + (sums.z + sums.w);
    for (; i < end; ++i) {
      sum = fma(column[i], u[i], sum);
      across[i] = fma(column[i], factor, across[i]);
    }
    if (sums_cols) col_out[j] = sum;
    quadratic = fma(sum, factor, quadratic);
  }
  for (int i = begin; sums_rows && col < col_end && i < end; ++i) {
    row_out[row + i] = across[i];
    quadratic = fma(across[i], u[i], quadratic);
  }
#else
  __local REAL *by_row = room + GROUP + SPAN, *by_col = by_row + COL_LANES * TILE_ROWS;
  const int row_lane = id % ROW_LANES, col_lane = id / ROW_LANES;
#define ROW_OF(r) (row + row_lane + (r)*ROW_LANES)
#define COL_OF(c) (col + MICRO_COLS * col_lane + (c))

  // The matrix does not change within a block, so its loads need not wait.
  if (in_panel) AWAIT();
  REAL values[4][MICRO_COLS], u_rows[4], u_cols[MICRO_COLS];
  UNROLL for (int c = 0; c < MICRO_COLS; ++c) {
    const int j = COL_OF(c);
    const int begin = j < col_begin || j >= col_end ? INT_MAX : lower ? j : row_begin;
    __global const REAL* column = source + ROW_OF(0) + j * ld;
    UNROLL for (int r = 0; r < 4; ++r) {
      values[r][c] = ROW_OF(r) >= begin && ROW_OF(r) < row_end ? column[r * ROW_LANES] : 0;
    }
  }
  AWAIT();
  const REAL alpha = line[top];
  UNROLL for (int c = 0; c < MICRO_COLS; ++c) {
    u_cols[c] = sums_rows && COL_OF(c) >= top && COL_OF(c) < col_end ? line[COL_OF(c)] : 0;
  }
  UNROLL for (int r = 0; r < 4; ++r) {
    u_rows[r] = sums_cols && ROW_OF(r) >= top && ROW_OF(r) < row_end ? line[ROW_OF(r)] : 0;
  }
#pragma nounroll
  for (int k = id; k < block.finishers; k += GROUP) below += work[block.squares + k];
  find_reflector(alpha, group_sum(below, room), &reflector);

  REAL across[4] = {0, 0, 0, 0};
  UNROLL for (int r = 0; r < 4; ++r) u_rows[r] = VECTOR_ELEMENT(ROW_OF(r), u_rows[r]);
  UNROLL for (int c = 0; c < MICRO_COLS; ++c) {
    const REAL factor = VECTOR_ELEMENT(COL_OF(c), u_cols[c]);
    REAL sum = 0;
    UNROLL for (int r = 0; r < 4; ++r) {
      const bool diagonal = lower && ROW_OF(r) == COL_OF(c);
      across[r] = fma(diagonal ? values[r][c] - shift : values[r][c], factor, across[r]);
      if (!diagonal) sum = fma(values[r][c], u_rows[r], sum);
    }
    by_col[(MICRO_COLS * col_lane + c) * (ROW_LANES + 1) + row_lane] = sum;
    quadratic = fma(sum, factor, quadratic);
  }
  UNROLL for (int r = 0; r < 4; ++r) {
    const int i = ROW_OF(r);
    by_row[col_lane * TILE_ROWS + i - row] = across[r];
    quadratic = fma(across[r], u_rows[r], quadratic);
    if (keeps_vector && col_lane == 0 && i >= top && i < row_end) in_own[i] = kept[i] = u_rows[r];
  }
#if SYMMETRIC
  quadratic = group_sum(quadratic, room);
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

#pragma nounroll
  for (int k = id; k < TILE_ROWS + TILE_COLS; k += GROUP) {
    const int j = k - TILE_ROWS;
    REAL sum = 0;
    if (j < 0 && sums_rows && row + k < row_end && col < col_end) {
      for (int lane = 0; lane < COL_LANES; ++lane) sum += by_row[lane * TILE_ROWS + k];
      row_out[row + k] = sum;
    } else if (j >= 0 && sums_cols && col + j < col_end) {
      for (int lane = 0; lane < ROW_LANES; ++lane) sum += by_col[j * (ROW_LANES + 1) + lane];
      col_out[col + j] = sum;
    }
  }
#endif
  if (id == 0 && lower) work[block.quadratic_forms + tile] = quadratic;
  if (id == 0 && task == matrix_tiles) work[block.reduced + top + step.first - 1] = reflector.beta;
}

// The sum of every `stride`th of from[k * ld], for k from `begin` to before `end`.
INLINE REAL strided_sum(__global const REAL* from, long ld, int begin, int end, int stride) {
  REAL sum = 0;
#pragma nounroll
  for (int k = begin; k < end; k += 4 * stride) {
    REAL parts[4];
    UNROLL for (int p = 0; p < 4; ++p) {
      parts[p] = k + p * stride < end ? from[(k + p * stride) * ld] : 0;
    }
    sum += (parts[0] + parts[1]) + (parts[2] + parts[3]);
  }
  return sum;
}

// One member's share of element i of the product of `a` with u.
INLINE REAL product_share(const ReductionBlock block, __global const REAL* work, bool transposed,
                          int i, int member, int team) {
  const int col_end = SYMMETRIC ? i / TILE_COLS + 1 : transposed ? block.tile_col_end : 0;
  const int row_begin = SYMMETRIC ? i / TILE_ROWS : block.tile_row_begin;
  return strided_sum(work + block.row_sums + i, block.rows, block.tile_col_begin + member, col_end,
                     team) +
         strided_sum(work + block.col_sums + i, block.cols, row_begin + member,
                     transposed ? 0 : block.tile_row_end, team);
}

// Adds up some elements of the product y of the matrix with u, and puts them in the other panel.
// For a symmetric matrix, y is first made y - (y'u / 2) u, so that reflecting both sides subtracts
// u y' + y u'. Then the matrix's line number `top` across u becomes the next `line`.
INLINE void finish_step(BLOCK_PARAMETERS, int number, int task,
                        __local REAL2* shares WAIT_PARAMETERS) {
  __local REAL2* pairs = shares + GROUP;
  __local REAL* singles = (__local REAL*)(pairs + GROUP + SPAN);
  __local REAL *weights = singles + GROUP + SPAN, *top_row = weights + TERMS;
  __local REAL* parts = top_row + TERMS;
  Step step;
  describe_step(block, number, &step);
  __global REAL *own = work + step.own, *other = work + step.other;
  const int id = get_local_id(0);
  const int top = step.top, team = block.team;
  const int per_group = GROUP / team;
  const int member = id / per_group;
  const int i = block.begin + task * per_group + id % per_group;
  const bool down = SYMMETRIC || step.transposed;
  const int end = EITHER(down, block.rows, block.cols);
  const bool inside = i >= step.first && i < end;
  // Most groups have no share of a tall matrix's row.
  const int terms = i - id % per_group < end ? step.terms : 0;
  const bool reflects = number >= 0;
  const REAL element = inside && member == 0
                           ? a[block.offset + (down ? i + top * block.ld : top + i * block.ld)]
                           : 0;
  AWAIT();

  const REAL u_top = reflects ? own[top + terms * step.own_ld] : 0;
#pragma nounroll
  for (int k = id; k < PARTS * TERMS; k += GROUP) {
    if (k < terms) top_row[k] = own[top + k * step.own_ld];
    parts[k] =
        strided_sum(work + block.panel_sums + k % TERMS, TERMS, block.tile_row_begin + k / TERMS,
                    k % TERMS < terms ? block.tile_row_end : 0, PARTS);
  }
  REAL2 share = 0;  // Of y, and of what the panels add to the next line.
  if (inside && reflects) share.x = product_share(block, work, step.transposed, i, member, team);
#if SYMMETRIC
  const REAL u = inside && reflects ? own[i + terms * step.own_ld] : 0;
  REAL2 scalars = 0;  // The first element of y, and y'u.
  if (reflects) {
    scalars = (REAL2)(product_share(block, work, false, top, id, GROUP),
                      strided_sum(work + block.quadratic_forms, 1, id, block.matrix_tiles, GROUP));
  }
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
  for (int k = id; k < terms; k += GROUP) {
    REAL sum = 0;
    for (int part = 0; part < PARTS; ++part) sum += parts[part * TERMS + k];
    weights[k] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  REAL2 taken = 0;
#pragma unroll 4
  for (int k = member; k < (inside ? terms : 0); k += team) {
    taken = fma((REAL2)other[i + k * step.other_ld], (REAL2)(weights[k], top_row[k]), taken);
  }
  shares[id] = share - taken;
#if SYMMETRIC
  // The panels differ by a swap within each pair of columns.
#pragma nounroll
  for (int k = id; k < terms; k += GROUP) {
    scalars = fma((REAL2)-weights[k], (REAL2)(top_row[k ^ 1], weights[k ^ 1]), scalars);
  }
  scalars = group_sums(scalars, pairs);
  const REAL correction = -scalars.y / 2;
  const REAL y_top = fma(correction, u_top, scalars.x);
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  REAL square = 0;
  if (inside && member == 0) {
    share = 0;
#pragma unroll 4
    for (int m = 0; m < team; ++m) share += shares[id + m * per_group];
    REAL y = share.x, next = element + share.y;
#if SYMMETRIC
    y = i == top ? y_top : fma(correction, u, y);
    next = fma(-u, y_top, next);
    if (reflects) {
      own[i + (terms + 1) * step.own_ld] = y;
      other[i + (terms + 1) * step.other_ld] = u;
    }
#endif
    if (reflects) other[i + terms * step.other_ld] = y;
    work[block.line + i] = next = fma(-y, u_top, next);
    if (SYMMETRIC && i == top) work[block.reduced + 2 * top] = next;
    if (i > step.first + SYMMETRIC) square = next * next;
  }
  square = group_sum(square, singles);
  if (id == 0) work[block.squares + task] = square;
}

#if CHAINED
// Launch   1-D, a group for each task of some phases, from the start of a phase on. Tasks are
//          counted from the tiles that step -1 does not have.
__kernel IN_GROUPS void run_phases(BLOCK_PARAMETERS, __global int* counts, long first) {
  __local REAL2 room[(TILE_ROOM > FINISH_ROOM ? TILE_ROOM : FINISH_ROOM) / 2 + 1];
  __global int* done = counts + block.begin / (TERMS / 2);
  const int group = get_group_id(0), tiles = block.tiles, period = tiles + block.finishers;
  const int number = ((int)first + group) / period - 1, task = ((int)first + group) % period;
  if (task < tiles) {
    multiply_tile(BLOCK_ARGUMENTS, number, task, (__local REAL*)room, done, group - task);
  } else {
    finish_step(BLOCK_ARGUMENTS, number, task - tiles, room, done, group - (task - tiles));
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    __asm__ volatile("red.release.gpu.global.add.s32 [%0], 1;" ::"l"(done) : "memory");
  }
}
#else
// Launch   1-D, a group for each tile: those of the matrix, and then those of the panel.
__kernel
#if !SERIAL
    IN_GROUPS
#endif
    void
    multiply_tiles(BLOCK_PARAMETERS, long number) {
  __local REAL room[TILE_ROOM];
  multiply_tile(BLOCK_ARGUMENTS, number, get_group_id(0), room);
}

// Launch   1-D, the block's `finishers` groups.
__kernel IN_GROUPS void finish_steps(BLOCK_PARAMETERS, long number) {
  __local REAL2 room[FINISH_ROOM / 2 + 1];
  finish_step(BLOCK_ARGUMENTS, number, get_group_id(0), room);
}
#endif

// out = H1 H2 ... c, for the `order` reflectors whose vectors are the columns of `vectors`. The
// matrix c is `corner`, of that order, continued as the identity (LAPACK's orm2r).
//
// Launch   1-D, a group for each column of `out`.
__kernel IN_GROUPS void reflect_columns(__global const REAL* restrict vectors, long rows,
                                        long order, __global const REAL* corner,
                                        __global REAL* restrict out) {
  __local REAL2 shared[GROUP + SPAN];
  const int id = get_local_id(0);
  const long j = get_group_id(0);
  __global REAL* column = out + j * rows;
  // Work-items that run one after another take adjacent rows.
  const int share = (rows + GROUP - 1) / GROUP, stride = SERIAL ? 1 : GROUP;
  const int begin = SERIAL ? id * share : id, end = SERIAL ? min(begin + share, (int)rows) : rows;
#pragma nounroll
  for (int i = begin; i < end; i += stride) {
    column[i] = i < order && j < order ? corner[i + j * order] : i == j;
  }
  // PoCL miscompiles this loop if it might not be entered.
  int k = order - 1;
  do {
    __global const REAL* u = vectors + k * rows;
    REAL2 sums = 0;  // The column's product with u, and u'u, which rounding has left only near 2.
#pragma unroll 4
    for (int i = begin; i < end; i += stride)
      sums = fma((REAL2)u[i], (REAL2)(column[i], u[i]), sums);
    sums = group_sums(sums, shared);
    const REAL factor = sums.y > 0 ? DIVIDE(-2 * sums.x, sums.y) : 0;
#pragma unroll 4
    for (int i = begin; i < end; i += stride) column[i] = fma(factor, u[i], column[i]);
  } while (--k >= 0);
}
