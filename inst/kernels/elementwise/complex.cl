// (re, im)[k] = f(a + bi, c + di), for complex numbers that are stored as their two parts.
//
// Layout   Element k of an operand is at offset + k * stride, and a stride of 0 broadcasts it.
//          `im` is null for a function whose result is real.
// Launch   1-D, a work-item for each element in [begin, end).
// Options  REAL: the type of the parts.
// Edges    As in C and in R, a number with an infinite part is infinite, even if its other part is
//          NaN. A NaN that comes from NA is NA.
//
// The function is chosen at run time, because memory bounds the speed and builds are slow.

typedef CAT(REAL, 2) pair;

#define largest_float FLT_MAX
#define largest_double DBL_MAX
#define smallest_float FLT_MIN
#define smallest_double DBL_MIN
#define LARGEST CAT(largest_, REAL)
#define SMALLEST CAT(smallest_, REAL)
#define INF ((REAL)INFINITY)
#define IS_NA(v) CAT(is_na_, REAL)(v)

INLINE bool infinite(pair z) { return isinf(z.x) || isinf(z.y); }
INLINE bool bounded(pair z) { return isfinite(z.x) && isfinite(z.y); }
INLINE bool undefined(pair z) { return isnan(z.x) && isnan(z.y); }
INLINE bool has_na(pair z) { return IS_NA(z.x) || IS_NA(z.y); }
INLINE REAL keeping_na(REAL value, bool na) { return na && isnan(value) ? NA(REAL) : value; }

INLINE pair from_all_parts(pair value, pair z, pair w) {
  const bool na = has_na(z) || has_na(w);
  return (pair)(keeping_na(value.x, na), keeping_na(value.y, na));
}

INLINE pair part_by_part(pair value, pair z, pair w) {
  return (pair)(keeping_na(value.x, IS_NA(z.x) || IS_NA(w.x)),
                keeping_na(value.y, IS_NA(z.y) || IS_NA(w.y)));
}

// A finite number that points the way z does.
INLINE pair direction(pair z) {
  if (!infinite(z)) return (pair)(isnan(z.x) ? 0 : z.x, isnan(z.y) ? 0 : z.y);
  return copysign((pair)(isinf(z.x) ? 1 : 0, isinf(z.y) ? 1 : 0), z);
}

INLINE pair times(pair z, pair w) { return (pair)(z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x); }
INLINE pair conjugate(pair z) { return (pair)(z.x, -z.y); }

// The power of two that takes z away from the ends of the type's range.
INLINE REAL safe_scale(pair z) {
  const REAL size = fmax(fabs(z.x), fabs(z.y));
  return size > LARGEST / 2 ? (REAL)0.5f : size < SMALLEST * 0x1p60f ? (REAL)0x1p60f : 1;
}

// Smith's method, which divides through by the larger part of w and so squares nothing.
INLINE pair quotient(pair z, pair w) {
  if (fabs(w.x) < fabs(w.y)) {
    z = (pair)(z.y, -z.x);
    w = (pair)(w.y, -w.x);
  }
  const REAL above = safe_scale(z);
  const REAL below = safe_scale(w);
  z *= above;
  w *= below;
  const REAL ratio = DIVIDE(w.y, w.x);
  const pair rotated = (pair)(z.y, -z.x);
  // A ratio that has underflowed would lose a term that may still matter.
  const pair cross = fabs(ratio) < SMALLEST && w.y != 0 ? w.y * (rotated / w.x) : rotated * ratio;
  return DIVIDE(z + cross, (pair)(w.x + w.y * ratio)) * DIVIDE(below, above);
}

INLINE pair multiply(pair z, pair w) {
  pair value = times(z, w);
  const bool any_infinite = infinite(z) || infinite(w) || infinite(z * w) || infinite(z * w.yx);
  if (undefined(value) && any_infinite) value = INF * times(direction(z), direction(w));
  return value;
}

INLINE pair divide(pair z, pair w) {
  pair value = quotient(z, w);
  if (undefined(value)) {
    if (w.x == 0 && w.y == 0) {
      value = copysign(INF, w.x) * z;
    } else if (infinite(z) && bounded(w)) {
      value = INF * times(direction(z), conjugate(w));
    } else if (bounded(z) && infinite(w)) {
      value = copysign((pair)0, times(z, conjugate(direction(w))));
    }
  }
  return value;
}

// `f` is the first letter of the function's name in R.
INLINE pair apply(uint f, pair z, pair w) {
  switch (f) {
    case '+':
      return part_by_part(z + w, z, w);
    case '-':
      return part_by_part(z - w, z, w);
    case '*':
      return from_all_parts(multiply(z, w), z, w);
    case '/':
      return from_all_parts(divide(z, w), z, w);
    case 'M':
      return from_all_parts((pair)(infinite(z) ? INF : hypot(z.x, z.y), 0), z, z);
    default:
      return from_all_parts((pair)(atan2(z.y, z.x), 0), z, z);
  }
}

#define PART(name) __global const REAL *name, long name##_offset, long name##_stride
#define AT(name) name[name##_offset + k * name##_stride]

__kernel void complex_map(uint f, __global REAL* re, long re_offset, __global REAL* im,
                          long im_offset, PART(a), PART(b), PART(c), PART(d), long begin,
                          long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const pair value = apply(f, (pair)(AT(a), AT(b)), (pair)(AT(c), AT(d)));
  re[re_offset + k] = value.x;
  if (im) im[im_offset + k] = value.y;
}
