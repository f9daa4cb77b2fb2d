// out[i, j] = a fused expression (expression.cl) of element (i, j) of its leaves.
//
// Layout   Element (i, j) of `out` is at offset + i + j * ld. It may be a leaf.
// Launch   1-D groups of GROUP, each for ITEMS * GROUP of the elements in [begin, end).
// Options  FLAT: whether there is just one column, which saves a division.

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(__global EXPRESSION_TYPE* out,
                                                                     long offset, long ld,
                                                                     long rows,
                                                                     EXPRESSION_PARAMETERS,
                                                                     long begin, long end) {
  const long first = begin + get_group_id(0) * (ITEMS * GROUP) + get_local_id(0);
  if (first >= end) return;

  // All the loads come first, so that they are in flight together. Items beyond the end repeat the
  // first, which no other work-item writes. That costs a quick expression less than branches do.
  Inputs inputs[ITEMS];
  long out_index[ITEMS];
  UNROLL for (int item = 0; item < ITEMS; ++item) {
    const long k = first + item * GROUP < end ? first + item * GROUP : first;
    const long j = FLAT ? 0 : k / rows;
    const long i = k - j * rows;
    out_index[item] = offset + i + j * ld;
    LOAD_INPUTS(inputs[item], i, j)
  }

  UNROLL for (int item = 0; item < ITEMS; ++item) {
    if (QUICK_FIRST || first + item * GROUP < end) out[out_index[item]] = EVALUATE(inputs[item]);
  }
}
