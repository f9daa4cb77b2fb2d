// A hash of a position, for right sides without a pattern that a matrix could share.

INLINE uint scrambled(uint hash) {
  UNROLL for (int round = 0; round < 3; ++round) hash = (hash ^ hash >> 15) * 0x9E3779B1u;
  return hash;
}
