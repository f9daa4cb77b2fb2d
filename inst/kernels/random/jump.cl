// Jump-ahead (skip-ahead) in a stream of mrg31k3p.cl, with one modular matrix-vector product for
// each hexadecimal digit of the distance.
//
// Layout   Entry 16 i + d of `jumps` moves a state by d 16^i units. It holds a 3 by 3 matrix for
//          each triple, by rows.

// Three products of 31-bit numbers fit 64 bits.
INLINE uint dot_mod(__global const uint* row, uint x0, uint x1, uint x2, uint modulus) {
  return ((ulong)row[0] * x0 + (ulong)row[1] * x1 + (ulong)row[2] * x2) % modulus;
}

INLINE mrg31k3p jump_ahead(mrg31k3p s, __global const uint* jumps, long units) {
  for (; units != 0; units >>= 4, jumps += 16 * 18) {
    __global const uint* by = jumps + (units & 15) * 18;
    const mrg31k3p next = {dot_mod(by, s.a0, s.a1, s.a2, MRG31K3P_M1),
                           dot_mod(by + 3, s.a0, s.a1, s.a2, MRG31K3P_M1),
                           dot_mod(by + 6, s.a0, s.a1, s.a2, MRG31K3P_M1),
                           dot_mod(by + 9, s.b0, s.b1, s.b2, MRG31K3P_M2),
                           dot_mod(by + 12, s.b0, s.b1, s.b2, MRG31K3P_M2),
                           dot_mod(by + 15, s.b0, s.b1, s.b2, MRG31K3P_M2)};
    s = next;
  }
  return s;
}
