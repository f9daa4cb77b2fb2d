// What the distributions and special functions share: R's rules for missing operands, and a
// function's variants for `log`, `lower.tail` and `log.p`. Needs math.cl.

#if RANK(WORK) == RANK_double
#define WORK_EPSILON 0x1p-53
#define WORK_MIN DBL_MIN
#else
#define WORK_EPSILON 0x1p-24f
#define WORK_MIN FLT_MIN
#endif
#define LOG_2 K(0.69314718055994530942)
#define LOG_ROOT_2_PI K(0.91893853320467274178)

// For long functions. Copies of them at every call would take a GPU's compiler many seconds.
#define ROUTINE static inline __attribute__((noinline))

// `value` sees no NA or NaN, and is NaN for invalid parameters. The caller passes an NA on, and
// warns.
#define STATISTICAL(name, value)                              \
  INLINE WORK op_##name(WORK a, WORK b, WORK c, bool* warn) { \
    return a != a || b != b || c != c ? NAN : (value);        \
  }

// Defines `name` and `name_log` from a formula in a, b, c and `as_log`.
#define DENSITY(name, formula)               \
  STATISTICAL(name, formula(a, b, c, false)) \
  STATISTICAL(name##_log, formula(a, b, c, true))

// Defines those, `name_upper` and `name_upper_log` from a formula in a, b, c, `upper` and `as_log`.
#define BY_TAIL(name, formula)                             \
  STATISTICAL(name, formula(a, b, c, false, false))        \
  STATISTICAL(name##_log, formula(a, b, c, false, true))   \
  STATISTICAL(name##_upper, formula(a, b, c, true, false)) \
  STATISTICAL(name##_upper_log, formula(a, b, c, true, true))

INLINE WORK from_log(WORK logarithm, bool as_log) { return as_log ? logarithm : exp(logarithm); }

// A probability of 1 or 0.
INLINE WORK certainty(bool sure, bool as_log) {
  return as_log ? (sure ? 0 : -INFINITY) : (sure ? 1 : 0);
}

INLINE bool is_probability(WORK p, bool as_log) { return as_log ? p <= 0 : p >= 0 && p <= 1; }

// log(1 - exp(x)) for x <= 0.
INLINE WORK log1m_exp(WORK x) { return x > -LOG_2 ? log(-expm1(x)) : log1p(-exp(x)); }

// The logarithm of one tail's probability, from that of either tail as the user gave it.
INLINE WORK log_of_tail(WORK p, bool other_tail, bool as_log) {
  if (other_tail) return as_log ? log1m_exp(p) : log1p(-p);
  return as_log ? p : log(p);
}

// R takes a number this near to a whole one for a count.
INLINE bool is_fractional(WORK x) { return fabs(x - rint(x)) > K(1e-7) * fmax(fabs(x), 1); }
