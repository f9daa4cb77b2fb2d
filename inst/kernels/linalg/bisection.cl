// Eigenvalues of a symmetric tridiagonal matrix by bisection on Sturm counts (LAPACK's stebz).
//
// What is halved is a range of keys, which are in the order of the doubles that they stand for. So
// 64 launches, each deciding one bit, find a value of any size to its last digit. For a zero
// diagonal that digit is nearly right (Demmel and Kahan, 1990).
//
// Layout   `matrix` has each diagonal element, and then the off-diagonal one before it.
// Launch   1-D, a work-item for each of the `wanted` largest values, for bits from 63 down to 0.
//          `keys` start as 0, and end as the values.
// Edges    The values must be below 1e150 in size.

#define SIGN_BIT (1UL << 63)

INLINE double value_of(ulong key) { return as_double(key >= SIGN_BIT ? key - SIGN_BIT : ~key); }

__kernel void bisect(__global const double2* restrict matrix, long order, long wanted,
                     __global ulong* restrict keys, long bit) {
  const long k = get_global_id(0);
  if (k >= wanted) return;
  const ulong trial = keys[k] | 1UL << bit;
  const double x = value_of(trial);
  int above = 0;
  double pivot = 1;
#pragma unroll 4
  for (int i = 0; i < order; ++i) {
    // The square of the off-diagonal element might underflow.
    pivot = (matrix[i].x - x) - matrix[i].y * (matrix[i].y / pivot);
    above += pivot > 0;
    pivot = pivot == 0 ? -DBL_MIN : pivot;
  }
  const ulong below = above > k ? trial : keys[k];
  keys[k] = bit > 0 ? below : as_ulong(value_of(below + 1));
}
