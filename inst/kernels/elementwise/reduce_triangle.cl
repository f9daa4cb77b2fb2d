// partials() of reduce.cl for the lines of a symmetric matrix that is stored as a triangle, as in
// BLAS's spmv: each element is read once, and goes to the states of both its row and its column.
//
// Layout   The leaves hold the first `width` columns of a triangle of `order` rows. A group takes
//          SIDE columns of STRIP rows. It leaves the rows' states in chunk column / SIDE of
//          `row_parts`, and the columns' in chunk row / STRIP of `col_parts`. The diagonal goes to
//          the rows.
// Launch   1-D, a group for each of those. With TEAMS it has GROUP work-items, at least twice SIDE,
//          and otherwise one.

#define POSITION(i, j) ((long)(j)*order - (long)(j) * ((j) + 3) / 2 - 1 + (i))
#define WEIGHT(line) (WEIGHTED ? weights[weights_offset + (line)] : 0)
#define IN_FLIGHT (SIDE < 32 ? 1 : 16)

#define RUN 8

// Adds the elements `from` up to `to` of a tile's row or column. A run of ordinary values takes one
// branch instead of one for each.
INLINE void add_line(State* state, __local const X* values, int step, __local const X* weights,
                     int from, int to, bool na_rm) {
#ifdef IS_ORDINARY
  for (; from + RUN <= to; from += RUN) {
    X run[RUN];
    bool is_ordinary = true;
    UNROLL for (int k = 0; k < RUN; ++k) {
      run[k] = values[(from + k) * step];
      is_ordinary &= IS_ORDINARY(*state, run[k]);
    }
    if (!is_ordinary) break;
    UNROLL for (int k = 0; k < RUN; ++k) add(state, run[k], weights[from + k], 0, na_rm);
  }
#endif
#pragma unroll 4
  for (int k = from; k < to; ++k) add(state, values[k * step], weights[k], 0, na_rm);
}

__kernel __attribute__((reqd_work_group_size(TEAMS ? GROUP : 1, 1, 1))) void triangle_partials(
    long order, long width, __global const EXPRESSION_TYPE* restrict diagonal,
    __global const X* restrict weights, long weights_offset, int na_rm, int counterpart,
    __global State* restrict row_parts, __global State* restrict col_parts, EXPRESSION_PARAMETERS) {
  const int strips = (order + STRIP - 1) / STRIP;
  const int group = get_group_id(0);
  const int top = group % strips * STRIP, bottom = min(order, (long)top + STRIP);
  const int first = group / strips * SIDE, columns = min(width - first, (long)SIDE);
  row_parts += first / SIDE * order;
  col_parts += top / STRIP * width;

#if TEAMS
  // Half of the work-items follow a tile's rows in local memory, and the others its columns.
  __local X tile[SIDE][SIDE + 1];
  __local X tile_weights[2][SIDE];
  const int own = get_local_id(0) % SIDE, half_group = get_local_id(0) / SIDE;
  State col_state = start();
  for (int upper = top; upper < bottom; upper += SIDE) {
    const int i = upper + own;
    const int below = i < bottom ? min(columns, i - first) : 0;  // Its elements in the tile.
    const long in_first = POSITION(i, first);
#pragma nounroll
    for (int done = half_group; done < SIDE; done += IN_FLIGHT * (GROUP / SIDE)) {
      Inputs inputs[IN_FLIGHT];
      UNROLL for (int b = 0; b < IN_FLIGHT; ++b) {
        const int c = done + b * (GROUP / SIDE);
        const int further = c * (int)(order - first) - (c * (c + 3) >> 1);
        if (c < below) LOAD_INPUTS(inputs[b], in_first + further, 0)
      }
      UNROLL for (int b = 0; b < IN_FLIGHT; ++b) {
        const int c = done + b * (GROUP / SIDE);
        if (c < below) tile[c][own] = widened(EVALUATE(inputs[b]), counterpart);
      }
    }
    const int weighed = half_group == 0 ? first + own : i;
    if (half_group < 2 && weighed < order) tile_weights[half_group][own] = WEIGHT(weighed);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (half_group == 0 && i < bottom) {
      State state = start();
      add_line(&state, &tile[0][own], SIDE + 1, tile_weights[0], 0, below, na_rm);
      if (below >= 0 && below < columns)
        add(&state, widened(*diagonal, counterpart), WEIGHT(i), 0, na_rm);
      row_parts[i] = state;
    } else if (half_group == 1 && own < columns) {
      add_line(&col_state, tile[own], 1, tile_weights[1], max(0, first + own + 1 - upper),
               min(SIDE, bottom - upper), na_rm);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (half_group == 1 && own < columns) col_parts[first + own] = col_state;
#else
  for (int i = top; i < bottom; ++i) row_parts[i] = start();
  for (int j = first; j < first + columns; ++j) {
    const X weight = WEIGHT(j);
    if (j >= top && j < bottom) {
      State state = row_parts[j];
      add(&state, widened(*diagonal, counterpart), weight, 0, na_rm);
      row_parts[j] = state;
    }
    State col_state = start();
    for (int i = max(top, j + 1); i < bottom; ++i) {
      Inputs inputs;
      LOAD_INPUTS(inputs, POSITION(i, j), 0)
      const X value = widened(EVALUATE(inputs), counterpart);
      State state = row_parts[i];
      add(&state, value, weight, 0, na_rm);
      row_parts[i] = state;
      add(&col_state, value, WEIGHT(i), 0, na_rm);
    }
    col_parts[j] = col_state;
  }
#endif
}
