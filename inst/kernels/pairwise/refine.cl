// The second step of filter and refine: replaces listed values by the direct sums of one formula of
// metrics/, with the bits that the tiled loop gives. It serves the entries for rows of B.
//
// Layout   A and B are packed rows. States wait in `carry`, laid out as the lists are, from one
//          slice of the columns to the next.
// Launch   1-D, a work-item for each slot of each query in the cells that start at `tops`, from
//          `first_group` on.
// Options  LANES is 1.

__kernel void refine(SLICE_PARAMETERS, LIST_PARAMETERS, FILTER_PARAMETERS,
                     const RefineArguments task, __global const int* restrict tops,
                     __global const REAL* restrict a, __global const REAL* restrict b,
                     long first_group) {
  const long item = first_group * get_local_size(0) + get_global_id(0);
  const long slot = item / CELL % task.slots;
  const int query = tops[item / CELL / task.slots] + item % CELL;
  if (query >= list.queries || slot >= counts[query]) return;
  const long at = query + slot * list.queries;
  const long j = indices[at] - filter.first_index;
  if (j < 0 || j >= task.b_rows || (task.only_unserved && !IS_UNSERVED(distances[at]))) return;

  const Metric metric = READ_METRIC;
  State state = slice.resumes ? carry[at] : start();
#pragma unroll 4
  for (int k = 0; k < task.depth; ++k) {
    add(&metric, &state, a[query + k * task.lda], b[j + k * task.ldb]);
    if ((k + 1) % FOLD_COLUMNS == 0) fold(&state);
  }
  if (slice.pauses) {
    carry[at] = state;
  } else {
    REAL value = finish(&metric, state, query, j);
    if (a_divisors) value = DIVIDE(value, a_divisors[query] + b_divisors[j]);
    distances[at] = isnan(value) ? NA(REAL) : value;
  }
}
