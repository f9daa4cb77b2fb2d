// A sample for custom_opencl(): C = A B, for integer matrices.
//
// Layout   Row-major and padded: element (i, j) of X is at i * X_internal_size2 + j.
// Launch   2-D, at least a work-item for each element of C; the surplus ones do nothing.
// Edges    An element is NA if a term is NA, or if the sum does not fit an integer. All are NA if
//          the shapes do not conform.

#define NA_INTEGER INT_MIN

__kernel void iMatMult(__global const int* A, const long A_size1, const long A_size2,
                       const long A_internal_size2, __global const int* B, const long B_size1,
                       const long B_size2, const long B_internal_size2, __global int* C,
                       const long C_size1, const long C_size2, const long C_internal_size2) {
  const long i = get_global_id(0);
  const long j = get_global_id(1);
  if (i >= C_size1 || j >= C_size2) return;

  bool known = A_size1 == C_size1 && A_size2 == B_size1 && B_size2 == C_size2;
  long sum = 0;
  for (long k = 0; known && k < A_size2; ++k) {
    const long a = A[i * A_internal_size2 + k];
    const long b = B[k * B_internal_size2 + j];
    sum += a * b;
    // A term is below 2^62, so a sum that stays below it cannot wrap round.
    known = a != NA_INTEGER && b != NA_INTEGER && abs(sum) < (1ul << 62);
  }
  C[i * C_internal_size2 + j] = known && abs(sum) <= INT_MAX ? (int)sum : NA_INTEGER;
}
