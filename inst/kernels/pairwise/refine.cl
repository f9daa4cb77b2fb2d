// Replaces listed values by the direct sums of one method of metrics/, with the bits that the tiled
// loop gives. It serves the entries for rows of B, or with `only_unserved` those marked UNSERVED.
//
// Layout   A and B are panels. Row j of B has the index first_index + j. States wait in `carry`,
//          laid out as the lists are, from one slice of the columns to the next.
// Launch   1-D, a work-item for each of `slots` slots of each query in the cells that start at
//          `tops`, from group first_group + group on.
// Options  LANES is 1.

__kernel void refine(LIST_PARAMETERS, __global const int* restrict tops, long slots,
                     __global const REAL* restrict a, long a_stride,
                     __global const REAL* restrict b, long b_stride, long b_rows, long depth,
                     long first_index, int only_unserved, __global State* carry, int resumes,
                     int pauses, REAL columns, REAL parameter, long first_group, long group) {
  const long item = (first_group + group) * get_local_size(0) + get_global_id(0);
  const long slot = item / CELL % slots;
  const int query = tops[item / CELL / slots] + item % CELL;
  if (query >= queries || slot >= counts[query]) return;
  const long at = query + slot * queries;
  const long j = indices[at] - first_index;
  if (j < 0 || j >= b_rows || (only_unserved && !(distances[at] < 0))) return;

  const Metric metric = {columns, parameter, 0, 0};
  State state = resumes ? carry[at] : start();
#pragma unroll 4
  for (int k = 0; k < depth; ++k) {
    add(&metric, &state, a[query + k * a_stride], b[j + k * b_stride]);
    if ((k + 1) % FOLD_COLUMNS == 0) fold(&state);
  }
  if (pauses) {
    carry[at] = state;
  } else {
    const REAL value = finish(&metric, state, query, j);
    distances[at] = isnan(value) ? NA(REAL) : value;
  }
}
