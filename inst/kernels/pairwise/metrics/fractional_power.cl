// base^p, for a base that is not negative and p > 0, as 2^(p log2(base)). It has no branch and no
// table, so it fills SIMD lanes and is several times quicker than pow(). The base's exponent is
// multiplied exactly, so the error is a few units in the last place, and p times as many.
//
// Edges    0, Inf and NaN give themselves. Powers of two are exact if their result is one.

#if RANK(REAL) == RANK_double
#define WORD ulong
#define FRACTION_BITS 52
#define BIAS 1023
#define LOG_TERMS 9
#define EXP_TERMS 13
#else
#define WORD uint
#define FRACTION_BITS 23
#define BIAS 127
#define LOG_TERMS 4
#define EXP_TERMS 7
#endif
#define AS_WORDS(value) CAT(as_, LANES_OF(WORD))((lanes)(value))
#define AS_LANES(words) CAT(as_, LANES_OF(REAL))(words)
#define LOG_OF_2 LITERAL(REAL, 0.693147180559945309417)

// Added to this, a whole number lies in the last bits.
#define SHIFTER ((REAL)((WORD)3 << (FRACTION_BITS - 1)))

INLINE lanes nearest_whole(lanes value) { return (value + SHIFTER) - SHIFTER; }

INLINE lanes two_to_the(lanes whole) {
  return AS_LANES(AS_WORDS(whole + (SHIFTER + BIAS)) << FRACTION_BITS);
}

// For m between sqrt(1/2) and sqrt(2), by the series of 2 atanh((m - 1) / (m + 1)).
INLINE lanes log2_near_one(lanes m) {
  const lanes s = ordinary_quotient(m - 1, m + 1, false);
  lanes sum = 0;
  UNROLL for (int k = LOG_TERMS; k >= 0; --k) {
    sum = fma(sum, s * s, (lanes)(2 / (LOG_OF_2 * (2 * k + 1))));
  }
  return s * sum;
}

// For |f| up to 1/2, by Taylor's series.
INLINE lanes exp2_near_zero(lanes f) {
  REAL coefficients[EXP_TERMS + 1] = {1};
  UNROLL for (int k = 1; k <= EXP_TERMS; ++k) coefficients[k] = coefficients[k - 1] * LOG_OF_2 / k;
  lanes sum = coefficients[EXP_TERMS];
  UNROLL for (int k = EXP_TERMS - 1; k >= 0; --k) sum = fma(sum, f, (lanes)coefficients[k]);
  return sum;
}

INLINE lanes fractional_power(lanes base, REAL p) {
  const lanes normal = base < 0x1p-100f ? base * 0x1p64f : base;
  const LANES_OF(WORD) biased = AS_WORDS(normal) + (AS_WORDS(1) - AS_WORDS(0.70710678f));
  const LANES_OF(WORD) field = biased >> FRACTION_BITS;
  const lanes m = AS_LANES(AS_WORDS(normal) - ((field - BIAS) << FRACTION_BITS));
  const lanes exponent =
      AS_LANES(AS_WORDS(SHIFTER) + field) -
      (base < 0x1p-100f ? (lanes)(SHIFTER + BIAS + 64) : (lanes)(SHIFTER + BIAS));

  const lanes rest = p * log2_near_one(m);
  const lanes whole = nearest_whole(fma((lanes)p, exponent, rest));
  const lanes half_way = nearest_whole(whole / 2);
  const lanes power = exp2_near_zero(fma((lanes)p, exponent, -whole) + rest) *
                      two_to_the(half_way) * two_to_the(whole - half_way);
  const lanes beyond = whole > 0 ? (lanes)INFINITY : (lanes)0;
  return base > 0 && base < INFINITY ? (fabs(whole) < 2 * BIAS - 4 ? power : beyond) : base;
}
