// Centres and scales the columns of a small matrix, in a program that is quick to build.
//
// Layout   x is contiguous, with `rows` rows. `moments` has two numbers for each column.
// Launch   1-D, a group for each column.

DEFINE_GROUP_TOTAL(group_sum, REAL, +)

// The mean, or 0, and the sum of squares about it. A second pass corrects the mean, so that a
// constant column's is exact, and each work-item's sums are compensated (Kahan).
//
// Edges    Nothing guards against overflow, underflow or missing values.
__kernel IN_GROUPS void measure_columns(__global const REAL* x, long rows, int centres,
                                        __global REAL* moments) {
  __local REAL shared[GROUP + SPAN];
  const long j = get_group_id(0);
  REAL mean = 0, sum;
  int pass = centres ? 0 : 2;
  do {
    REAL lost = sum = 0;
#pragma nounroll
    for (int i = get_local_id(0); i < rows; i += GROUP) {
      const REAL deviation = x[i + j * rows] - mean;
      const REAL term = (pass < 2 ? deviation : deviation * deviation) + lost;
      const REAL before = sum;
      sum += term;
      lost = term - (sum - before);
    }
    sum = group_sum(sum, shared);
    mean += pass < 2 ? DIVIDE(sum, (REAL)rows) : 0;
  } while (++pass < 3);
  if (get_local_id(0) == 0) vstore2((CAT(REAL, 2))(mean, sum), j, moments);
}

// Subtracts a column's first number, and divides by its second.
__kernel IN_GROUPS void standardise_columns(__global REAL* x, long rows,
                                            __global const REAL* moments) {
  const long j = get_group_id(0);
#pragma nounroll
  for (int i = get_local_id(0); i < rows; i += GROUP) {
    x[i + j * rows] = DIVIDE(x[i + j * rows] - moments[2 * j], moments[2 * j + 1]);
  }
}
