// How the rows of a product by residues are scaled.

// The shift of a row that must be left to another path.
#define UNSERVABLE INT_MIN

// For exponents of normal numbers.
INLINE double two_to(int exponent) { return as_double((long)(1023 + exponent) << 52); }

// What the guard needs of a scaled row.
typedef struct {
  float gain;    // Its magnitudes are the elements' times this, rounded down and cut at 127.
  float weight;  // The error that it takes from the other row's rounding, times `gain`.
  float rounds;  // `gain` if scaling leaves any element to be rounded, and otherwise 0.
} RowBound;
