// The start of every program: the element types, their NA, and conversions between them.
//
// Options  USES_DOUBLE: whether any type of the program is double. If not, the program must
//          compile on a device without double precision.
//          ROUGH_DIVISION: whether the device's float division and root may be wrongly rounded.
//
// A type arrives as its name, so that CAT(na_, T) selects by type.
#if USES_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Sums are fused only where the source says fma(), so that their bits are those intended.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define CAT_EXPANDED(a, b) a##b
#define CAT(a, b) CAT_EXPANDED(a, b)

typedef int logical;
typedef int integer;
typedef long Size;  // As on the host, for the structures that both sides read.

// The order of promotion, for the preprocessor.
#define RANK_logical 0
#define RANK_integer 1
#define RANK_long 1  // For counts and positions on their way to the host.
#define RANK_float 2
#define RANK_double 3
#define RANK(T) CAT(RANK_, T)
#define IS_REAL(T) (RANK(T) >= RANK_float)

// A real NA is the NaN whose payload is 1954.
#define na_logical INT_MIN
#define na_integer INT_MIN
#define na_long LONG_MIN
#define na_float as_float(0x7FC007A2u)
#define na_double as_double(0x7FF80000000007A2ul)
#define NA(T) CAT(na_, T)

#define is_na_logical(v) ((v) == INT_MIN)
#define is_na_integer(v) ((v) == INT_MIN)
#define is_na_float(v) ((as_uint(v) & 0x7FBFFFFFu) == 0x7F8007A2u)
#define is_na_double(v) ((as_ulong(v) & 0x7FF00000FFFFFFFFul) == 0x7FF00000000007A2ul)

// Converts to the same or a wider type, keeping NA.
#define WIDEN(FROM, TO, v) (RANK(FROM) != RANK(TO) && CAT(is_na_, FROM)(v) ? NA(TO) : (TO)(v))

// Arithmetic in double passes an NA on. In float, some GPUs make it a plain NaN.
#define MAY_LOSE_NA(T, v) (RANK(T) == RANK_float && CAT(is_na_, T)(v))

// Whether a value is NA or NaN.
#define is_missing_logical is_na_logical
#define is_missing_integer is_na_integer
#define is_missing_float(v) ((v) != (v))
#define is_missing_double(v) ((v) != (v))
#define IS_MISSING(T, v) CAT(is_missing_, T)(v)

// A literal of a real type. A float program may hold no double literal.
#define literal_float(number) number##f
#define literal_double(number) number
#define LITERAL(T, number) CAT(literal_, T)(number)

// OpenCL lets a float quotient be 2.5 ulp out and a root 3, so that 41 / 41 need not be 1. Where
// the device offers nothing better, a step of Newton's method on the exact residual makes a result
// exact if it can be, and nearly always rounds the others correctly. DIVIDE() does that for two
// operands of one real type, scalar or vector, and sqrt() always does. Tiny operands are scaled up,
// or the residual would underflow.
#if ROUGH_DIVISION
#define OVERLOADED INLINE __attribute__((overloadable))
#define FOR_WIDTHS(DO, T) DO(T) DO(T##2) DO(T##4) DO(T##8) DO(T##16)

#define REFINED(T)                                                              \
  OVERLOADED T refined_quotient(T a, T b) {                                     \
    const T rough = a / b;                                                      \
    const T up = fmin(fabs(a), fabs(rough)) < 0x1p-90f ? (T)0x1p32f : (T)1;     \
    const T residual = fma(-rough * up, b, a * up);                             \
    const T fine = (rough * up + residual / b) * (up > 1 ? (T)0x1p-32f : (T)1); \
    return residual != 0 && isfinite(fine) ? fine : rough;                      \
  }                                                                             \
  OVERLOADED T refined_root(T a) {                                              \
    const T rough = sqrt(a);                                                    \
    const T up = a < 0x1p-90f ? (T)0x1p32f : (T)1;                              \
    const T residual = fma(-rough * up, rough, a * up);                         \
    const T fine = rough + residual / rough * (up > 1 ? (T)0x1p-33f : (T)0.5f); \
    return residual != 0 && isfinite(fine) ? fine : rough;                      \
  }
FOR_WIDTHS(REFINED, float)

#if USES_DOUBLE
#define EXACT_ALREADY(T)                                    \
  OVERLOADED T refined_quotient(T a, T b) { return a / b; } \
  OVERLOADED T refined_root(T a) { return sqrt(a); }
FOR_WIDTHS(EXACT_ALREADY, double)
#endif

#define DIVIDE(a, b) refined_quotient(a, b)
#undef sqrt
#define sqrt(a) refined_root(a)
#else
#define DIVIDE(a, b) ((a) / (b))
#endif
