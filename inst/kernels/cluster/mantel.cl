// The terms of Mantel's statistic under permutations p: for each column c of x, the sum over i > j
// of x[p[i], c] y[i, j], where p[j] = c.
//
// Layout   x and y are blocks of whole columns of two symmetric matrices of order n. `forward`, its
//          `inverse` and `sums` have n rows, and a column for each of `count` permutations, whose
//          elements count from 1.
// Launch   1-D, a group for each permutation for each column of x, from `first_group` on.
// Options  REAL: the element type. GROUP: the size of a work-group, a power of two.
// Edges    A sum whose column j lies outside the block of y is left alone.
//
// Groups that run together gather from one column of x, which so stays in the caches. Everything
// else is read in order.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void permuted_products(
    __global const REAL* restrict x, long x_offset, long x_ld, long x_first,
    __global const REAL* restrict y, long y_offset, long y_ld, long y_first, long y_end,
    __global const int* restrict forward, long forward_offset, __global const int* restrict inverse,
    long inverse_offset, long n, long count, __global REAL* restrict sums, long sums_offset,
    long first_group) {
  __local REAL totals[GROUP];
  const long number = first_group + get_group_id(0);
  const int id = get_local_id(0);
  const long own = number / count, start = number % count * n;
  const long j = inverse[inverse_offset + start + x_first + own] - 1;
  const bool inside = j >= y_first && j < y_end;
  __global const int* p = forward + forward_offset + start;
  __global const REAL* from_x = x + x_offset + own * x_ld;
  __global const REAL* from_y = y + y_offset + (inside ? j - y_first : 0) * y_ld;

  REAL parts[4] = {0, 0, 0, 0};  // Loaded together, to overlap the waits.
  long i = inside ? j + 1 + id : n;
  for (; i + 3 * GROUP < n; i += 4 * GROUP) {
    UNROLL for (int e = 0; e < 4; ++e) {
      parts[e] = fma(from_x[p[i + e * GROUP] - 1], from_y[i + e * GROUP], parts[e]);
    }
  }
  for (; i < n; i += GROUP) parts[0] = fma(from_x[p[i] - 1], from_y[i], parts[0]);

  totals[id] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
  for (int gap = GROUP / 2; gap > 0; gap /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < gap) totals[id] += totals[id + gap];
  }
  if (id == 0 && inside) sums[sums_offset + start + x_first + own] = totals[0];
}
