// The generator MRG31k3p of L'Ecuyer and Touzin (2000):
//
//   a[n] = (2^22 a[n-2] + 129 a[n-3]) mod M1,  b[n] = (2^15 b[n-1] + 32769 b[n-3]) mod M2,
//
// whose output is a[n] - b[n], brought into [1, M1].
//
// Users' kernels include this file too, so it needs nothing from common.cl, and all its names start
// with the generator's. mrg31k3p_double() exists where the program may use double precision.
#ifndef MRG31K3P_M1
#define MRG31K3P_M1 2147483647u  // 2^31 - 1
#define MRG31K3P_M2 2147462579u  // 2^31 - 21069

// The newest value of each triple comes first.
typedef struct {
  uint a0, a1, a2, b0, b1, b2;
} mrg31k3p;

// `row` points to a stream's first element in a matrix of streams whose columns are `step` apart.
static inline mrg31k3p mrg31k3p_load(__global const int* row, long step) {
  const mrg31k3p state = {row[0],        row[step],     row[2 * step],
                          row[3 * step], row[4 * step], row[5 * step]};
  return state;
}

static inline void mrg31k3p_store(mrg31k3p state, __global int* row, long step) {
  row[0] = state.a0;
  row[step] = state.a1;
  row[2 * step] = state.a2;
  row[3 * step] = state.b0;
  row[4 * step] = state.b1;
  row[5 * step] = state.b2;
}

// For x and y below the modulus. Where the sum is too, the difference wraps to a larger number.
static inline uint mrg31k3p_add(uint x, uint y, uint modulus) {
  return min(x + y, x + y - modulus);
}

// 2^bits x mod M1, which rotates the 31 bits of x.
static inline uint mrg31k3p_rotate(uint x, int bits) {
  return ((x << bits) & MRG31K3P_M1) | (x >> (31 - bits));
}

// One draw: a whole number from 1 to 2^31 - 1.
static inline uint mrg31k3p_next(mrg31k3p* state) {
  uint a = mrg31k3p_add(mrg31k3p_rotate(state->a1, 22), mrg31k3p_rotate(state->a2, 7), MRG31K3P_M1);
  a = mrg31k3p_add(a, state->a2, MRG31K3P_M1);

  // 2^15 (b0 + b2) + b2, in which each 2^31 counts 21069.
  uint b = mrg31k3p_add(state->b0, state->b2, MRG31K3P_M2);
  b = mrg31k3p_add((b >> 16) * 21069u, (b & 0xFFFFu) << 15, MRG31K3P_M2);
  b = mrg31k3p_add(b, state->b2, MRG31K3P_M2);

  const mrg31k3p next = {a, state->a0, state->a1, b, state->b0, state->b1};
  *state = next;
  return a > b ? a - b : a - b + MRG31K3P_M1;
}

// One draw as a uniform number that is neither 0 nor 1. The largest draws round to 2^31 as floats,
// so their factor is the float below 2^-31.
static inline float mrg31k3p_float(mrg31k3p* state) {
  return (float)mrg31k3p_next(state) * 0x1.fffffep-32f;
}

#if defined(USES_DOUBLE) ? USES_DOUBLE : defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
static inline double mrg31k3p_double(mrg31k3p* state) { return mrg31k3p_next(state) * 0x1p-31; }
#endif

#endif
