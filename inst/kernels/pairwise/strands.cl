// What the two kernels of the nearest-centre search share. The centres come in strands of 16, as
// the narrow loop hands them over. For each row, a strand has its largest product of rounded rows
// (rounding.cl), and a bit for each centre that may be as near as the one with that product.
//
// Layout   Strand s of row i is at i + s * ld in `maxima` and `masks`.
// Takes    the errors of the estimates, as in candidates.cl, in the units of the rounded rows.

#define STRAND_PARAMETERS                                                                          \
  const StrandArguments strands, __global float *restrict maxima, __global ushort *restrict masks, \
      __global const float *restrict norms, float rounding, float relative, float absolute
#define READ_ERRORS \
  { rounding, relative, absolute }

typedef struct {
  float rounding, relative, absolute;
} Errors;

INLINE int strand_of(int first_centre) { return first_centre / 64 * 4 + first_centre % 8 / 2; }

INLINE int centre_of(int strand, int bit) {
  return strand / 4 * 64 + strand % 4 * 2 + bit / 4 * 16 + bit / 2 % 2 * 8 + bit % 2;
}

// At least the root. Unlike sqrt() it calls no function, which would slow wgmma.
INLINE float root_above(float square) {
  const float positive = fmax(square, 0x1p-100f);
  return positive * rsqrt(positive) * (1 + 0x1p-19f);
}

// As widened_for_rounding(), for a row of this length at most, and rounded upwards.
INLINE float widened(const Errors* errors, float sum, float length) {
  const float root = root_above(sum + 4 * errors->rounding * (length * length + sum));
  const float wide = root + errors->relative * (2 * length + root) + errors->absolute;
  return wide * wide;
}

// The least product of a centre that may be as near as one whose product is `best`. Widening once
// bounds that one's distance, and twice the estimate of any that is no farther.
INLINE float least_product(const Errors* errors, float best, float norm) {
  const float length = (root_above(norm) + errors->absolute) * (1 + 2 * errors->relative);
  const float reach = widened(errors, widened(errors, fmax(norm - 2 * best, 0), length), length);
  return (norm - reach) / 2 - (norm + reach) * 0x1p-22f;
}
