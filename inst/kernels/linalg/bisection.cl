// Eigenvalues of a symmetric tridiagonal matrix by multisection on Sturm counts (LAPACK's stebz).
//
// What is divided is a range of keys, which are in the order of the doubles that they stand for. So
// rounds that each decide `bits` of the 64 find a value of any size to its last digit. For a zero
// diagonal that digit is nearly right (Demmel and Kahan, 1990).
//
// Layout   `matrix` has each diagonal element, and then the off-diagonal one before it.
//          `keys` start as 0, and have two halves that the rounds write in turn. Each half has, for
//          every trial of every value, a key that is known to lie below that value.
// Launch   1-D, a work-item for each of the 2^bits - 1 trials of the `wanted` largest values.
//          `turn` goes from 0 to 64 / bits, which is even. Then `keys` starts with the values.
// Edges    The values must be below 1e150 in size.

#define SIGN_BIT (1UL << 63)

INLINE double value_of(ulong key) { return as_double(key >= SIGN_BIT ? key - SIGN_BIT : ~key); }

__kernel void bisect(__global const double2* restrict matrix, long order, long wanted, long bits,
                     __global ulong* keys, long turn) {
  const long id = get_global_id(0), items = ((1L << bits) - 1) * wanted;
  if (id >= items) return;
  const long k = id % wanted, shift = 64 - bits * (turn + 1);
  __global const ulong* before = keys + (1 - turn % 2) * items;
  __global ulong* after = keys + turn % 2 * items;
  ulong below = 0;
  for (long other = k; other < items; other += wanted) below = max(below, before[other]);
  if (shift < 0) {
    after[id] = as_ulong(value_of(below + 1));
    return;
  }

  const ulong trial = below | (ulong)(id / wanted + 1) << shift;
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
  after[id] = above > k ? trial : below;
}
