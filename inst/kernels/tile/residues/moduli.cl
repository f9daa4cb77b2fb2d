// Arithmetic modulo the moduli of Ozaki scheme II, which lie between 129 and 256.
//
// Needs    MODULUS_LIST, from src/tile/moduli.cpp: each modulus p, and 2^38 / p.

__constant int2 moduli[] = {MODULUS_LIST};

// The residue nearest to zero, which fits int8. Barrett's reduction is exact here up to 2^30, and
// up to 2^23 without its shift.
INLINE char residue(int value, int2 modulus, bool is_short) {
  const int multiple = is_short ? ((long)value * ((modulus.y + 32) >> 6) + (1l << 31)) >> 32
                                : ((long)value * modulus.y + (1l << 37)) >> 38;
  return value - multiple * modulus.x;
}

INLINE uint four_residues(int4 values, int2 modulus, bool is_short) {
  return as_uint((char4)(residue(values.x, modulus, is_short), residue(values.y, modulus, is_short),
                         residue(values.z, modulus, is_short),
                         residue(values.w, modulus, is_short)));
}
