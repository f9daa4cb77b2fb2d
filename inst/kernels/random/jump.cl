// Jump-ahead (skip-ahead) in a stream of mrg31k3p.cl, with one modular matrix-vector product for
// each hexadecimal digit of the distance.
//
// Layout   Entry 16 i + d of `jumps` moves a state by d 16^i units.

// A 3 by 3 matrix for each triple, by rows.
typedef struct {
  uint by[18];
} Jump;

// Three products of 31-bit numbers fit 64 bits. The modulus is 2^31 less a number below 2^15, so
// high bits are folded onto low ones, twice, in place of a division.
INLINE uint dot_mod(uint m0, uint m1, uint m2, uint x0, uint x1, uint x2, uint modulus) {
  const uint deficit = 0x80000000u - modulus;
  const ulong sum = (ulong)m0 * x0 + (ulong)m1 * x1 + (ulong)m2 * x2;
  const ulong folded = (ulong)(uint)(sum >> 32) * (2 * deficit) + (uint)sum;
  const uint small = (uint)(folded >> 31) * deficit + ((uint)folded & 0x7FFFFFFFu);
  return min(small, small - modulus);
}

// Macros, because `by` may lie in any address space.
#define JUMPED_TRIPLE(by, x0, x1, x2, modulus)                 \
  dot_mod((by)[0], (by)[1], (by)[2], x0, x1, x2, modulus),     \
      dot_mod((by)[3], (by)[4], (by)[5], x0, x1, x2, modulus), \
      dot_mod((by)[6], (by)[7], (by)[8], x0, x1, x2, modulus)
#define JUMPED(s, by)                                           \
  ((mrg31k3p){JUMPED_TRIPLE(by, s.a0, s.a1, s.a2, MRG31K3P_M1), \
              JUMPED_TRIPLE(by + 9, s.b0, s.b1, s.b2, MRG31K3P_M2)})

INLINE mrg31k3p jump_ahead(mrg31k3p s, __global const uint* jumps, long units) {
  for (; units != 0; units >>= 4, jumps += 16 * 18) s = JUMPED(s, jumps + (units & 15) * 18);
  return s;
}
