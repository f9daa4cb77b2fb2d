// Arithmetic modulo the moduli of Ozaki scheme II, which lie between 129 and 256.
//
// Needs    MODULUS_LIST, from src/tile/moduli.cpp: each modulus p, and 2^38 / p.

__constant int2 moduli[] = {MODULUS_LIST};

// The residue nearest to zero, which fits int8. Barrett's reduction is exact here up to 2^30.
INLINE int residue(int value, int2 modulus) {
  return value - (int)(((long)value * modulus.y + (1l << 37)) >> 38) * modulus.x;
}

INLINE uint four_residues(int4 values, int2 modulus) {
  return as_uint((char4)((char)residue(values.x, modulus), (char)residue(values.y, modulus),
                         (char)residue(values.z, modulus), (char)residue(values.w, modulus)));
}
