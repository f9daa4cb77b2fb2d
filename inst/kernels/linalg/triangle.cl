// Element-wise changes that depend on the side of the diagonal, like LAPACK's laset and lascl. They
// are small, and share one program.
//
// Launch   1-D, a work-item for each element in [begin, end) of a view of `rows` rows.

#define FIND_ELEMENT                       \
  const long k = begin + get_global_id(0); \
  if (k >= end) return;                    \
  const long i = k % rows, j = k / rows

// Keeps the lower triangle or the upper one. The rest becomes 0, or the mirror image.
__kernel void keep_triangle(VIEW(a), long rows, int lower, int mirror, long begin, long end) {
  FIND_ELEMENT;
  if (lower ? i < j : i > j) AT(a, i, j) = mirror ? AT(a, j, i) : 0;
}

// Multiplies each column of the upper triangle by its factor.
__kernel void scale_upper(VIEW(a), long rows, VIEW(factors), long begin, long end) {
  FIND_ELEMENT;
  if (i <= j) AT(a, i, j) *= AT(factors, j, 0);
}

// The Householder vectors that a QR factorisation keeps below its diagonal, in full. That of a
// reflector that was skipped is 0.
__kernel void unpack_vectors(VIEW(a), long rows, VIEW(taus), VIEW(v), long begin, long end) {
  FIND_ELEMENT;
  AT(v, i, j) = i < j || AT(taus, j, 0) == 0 ? 0 : i == j ? 1 : AT(a, i, j);
}

// Turns V'V into the inverse of T in H1 H2 ... = I - V T V'. Here `begin` and `end` count the
// diagonal's elements.
__kernel void halve_diagonal(VIEW(a), long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k < end) AT(a, k, k) = AT(a, k, k) == 0 ? 1 : AT(a, k, k) / 2;
}
