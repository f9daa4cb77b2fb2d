// Sort keys: unsigned integers whose order is that of the elements. A key is worked out wherever it
// is needed and never stored, so the elements move with all their bits.
//
// Options  WORD: an integer as large as an element. REAL_KEYS: whether it holds a real.
// Edges    The two zeros have one key, and so have NA and all NaNs.

#define SIGN ((WORD)1 << (8 * sizeof(WORD) - 1))
#define INFINITE_MAGNITUDE ((WORD)(sizeof(WORD) == 8 ? 0x7FF0000000000000ul : 0x7F800000ul))
#define DIGIT_BITS 8
#define RADIX (1 << DIGIT_BITS)
#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// As KeyMap in src/elementwise/sort_keys.h.
#define KEY_PARAMETERS long zero_key, long unused_keys, long missing_key, int decreasing
#define KEY(bits) key_of(bits, zero_key, unused_keys, missing_key, decreasing)
#define PLAIN_KEY(bits) key_of(bits, SIGN, 0, 0, false)
#define DIGIT(bits) ((uint)(KEY(bits) >> (int)shift) % RADIX)

INLINE bool lacks_value(WORD bits) {
  return REAL_KEYS ? (bits & ~SIGN) > INFINITE_MAGNITUDE : bits == SIGN;
}

INLINE WORD key_of(WORD bits, WORD zero_key, WORD unused_keys, WORD missing_key, int decreasing) {
  const WORD magnitude = REAL_KEYS ? max(bits & ~SIGN, unused_keys) - unused_keys : bits;
  const bool downwards = (REAL_KEYS && bits >= SIGN) != (decreasing != 0);
  return lacks_value(bits) ? missing_key : downwards ? zero_key - magnitude : zero_key + magnitude;
}

INLINE void count_one(__local uint* counter) {
#if GROUP > 1
  atomic_inc(counter);
#else
  ++*counter;
#endif
}

// Has a group run `statement` for the `bits` of each of the `count` elements at x. Loads go in
// batches, so that several are in flight.
#define BATCH (GROUP > 1 ? 8 : 1)
#define FOR_ELEMENTS(x, count, statement)                                  \
  for (uint at = get_local_id(0); at < (count); at += BATCH * GROUP) {     \
    WORD batch[BATCH];                                                     \
    UNROLL for (int b = 0; b < BATCH; ++b) {                               \
      batch[b] = at + b * GROUP < (count) ? (x)[at + b * GROUP] : 0;       \
    }                                                                      \
    UNROLL for (int b = 0; b < BATCH; ++b) if (at + b * GROUP < (count)) { \
      const WORD bits = batch[b];                                          \
      statement;                                                           \
    }                                                                      \
  }
