// Element-wise functions that serve every type: arithmetic, comparison and logic. A program has
// this file twice, for integers and then for its real type.
//
// Each takes up to three operands of type WORK, and sets *warn to ask for its warning.

#undef DEFINE
#undef PREDICATE
#if IS_REAL(WORK)
#define DEFINE(name) INLINE WORK op_##name(WORK a, WORK b, WORK c, bool* warn)
#define PREDICATE(name) INLINE logical op_##name(WORK a, WORK b, WORK c, bool* warn)
#else
#define DEFINE(name) INLINE WORK whole_##name(WORK a, WORK b, WORK c, bool* warn)
#define PREDICATE(name) INLINE logical whole_##name(WORK a, WORK b, WORK c, bool* warn)
#endif
#define MISSING(v) IS_MISSING(WORK, v)
#define K(number) LITERAL(WORK, number)

#define COMPARISON(name, relation) \
  PREDICATE(name) { return MISSING(a) || MISSING(b) ? NA(logical) : a relation b; }
COMPARISON(equal, ==)
COMPARISON(unequal, !=)
COMPARISON(less, <)
COMPARISON(greater, >)
COMPARISON(at_most, <=)
COMPARISON(at_least, >=)

#define IS_TRUE(v) (!MISSING(v) && (v) != 0)
PREDICATE(both) { return a == 0 || b == 0 ? 0 : MISSING(a) || MISSING(b) ? NA(logical) : 1; }
PREDICATE(either) {
  return IS_TRUE(a) || IS_TRUE(b) ? 1 : MISSING(a) || MISSING(b) ? NA(logical) : 0;
}
PREDICATE(negation) { return MISSING(a) ? NA(logical) : a == 0; }
PREDICATE(truth) { return MISSING(a) ? NA(logical) : a != 0; }
PREDICATE(is_na) { return MISSING(a); }

DEFINE(same) { return a; }
DEFINE(ifelse) { return MISSING(a) ? NA(WORK) : a != 0 ? b : c; }
DEFINE(replace) { return IS_TRUE(b) ? c : a; }

// c says whether to skip missing values.
DEFINE(pmax) {
  return (c != 0 ? MISSING(a) : MISSING(b)) || (!MISSING(a) && !MISSING(b) && b > a) ? b : a;
}
DEFINE(pmin) {
  return (c != 0 ? MISSING(a) : MISSING(b)) || (!MISSING(a) && !MISSING(b) && b < a) ? b : a;
}

#if IS_REAL(WORK)

PREDICATE(is_nan) { return MISSING(a) && !CAT(is_na_, WORK)(a); }
PREDICATE(is_finite) { return isfinite(a) != 0; }
PREDICATE(is_infinite) { return isinf(a) != 0; }

// A NaN result takes the bits of a NaN operand, so that NA stays NA. Any other is new.
INLINE WORK keep_nan(WORK value, WORK a, WORK b, WORK c, bool* warn) {
  if (value == value) return value;
  *warn = a == a && b == b && c == c;
  return a != a ? a : b != b ? b : c != c ? c : NAN;
}

DEFINE(add) { return a + b; }
DEFINE(subtract) { return a - b; }
DEFINE(multiply) { return a * b; }
DEFINE(square) { return a * a; }
DEFINE(divide) { return DIVIDE(a, b); }
DEFINE(negate) { return -a; }
DEFINE(abs) { return fabs(a); }

// Rusticl's fmod() is a - b trunc(a / b), in rounded steps. Long division of the significands is
// exact.
INLINE WORK exact_fmod(WORK a, WORK b) {
#if ROUGH_DIVISION
  if (!isfinite(a) || b != b || b == 0) return a != a ? a : b != b ? b : NAN;
  if (fabs(a) < fabs(b)) return a;
  const int bits = RANK(WORK) == RANK_double ? 53 : 24;
  int a_exponent, b_exponent;
  const ulong divisor = ldexp(frexp(fabs(b), &b_exponent), bits);
  ulong rest = (ulong)ldexp(frexp(fabs(a), &a_exponent), bits) % divisor;
  for (int left = a_exponent - b_exponent; left > 0; left -= 64 - bits) {
    rest = (rest << min(left, 64 - bits)) % divisor;
  }
  return copysign(ldexp((WORK)rest, b_exponent - bits), a);
#else
  return fmod(a, b);
#endif
}

// The remainder has the sign of b. As in base R, it rounds up to b itself only if that is huge.
DEFINE(remainder) {
  const WORK rest = exact_fmod(a, b);
  const WORK result = (rest < 0) != (b < 0) ? rest + b : rest;
  return rest == 0 || (result == b && fabs(b) <= K(0x1p52)) ? 0 : result;
}

// The largest whole number whose product with b does not pass a, although a / b may round up to
// the next.
DEFINE(quotient) {
  const WORK ratio = DIVIDE(a, b);
  if (!isfinite(ratio)) return ratio;
  if (isinf(b)) return a != 0 && (a < 0) != (b < 0) ? -1 : 0;
  const WORK whole = floor(ratio);
  const WORK rest = fma(-whole, b, a);
  return rest != 0 && (rest < 0) != (b < 0) ? whole - 1 : whole;
}

#else

PREDICATE(is_nan) { return 0; }
PREDICATE(is_finite) { return !MISSING(a); }
PREDICATE(is_infinite) { return 0; }

INLINE int checked(int a, int b, long exact, bool* warn) {
  if (MISSING(a) || MISSING(b)) return NA(integer);
  *warn = exact > INT_MAX || exact <= INT_MIN;
  return *warn ? NA(integer) : (int)exact;
}

DEFINE(add) { return checked(a, b, (long)a + b, warn); }
DEFINE(subtract) { return checked(a, b, (long)a - b, warn); }
DEFINE(multiply) { return checked(a, b, (long)a * b, warn); }
DEFINE(negate) { return MISSING(a) ? a : -a; }
DEFINE(abs) { return MISSING(a) || a >= 0 ? a : -a; }

DEFINE(remainder) {
  if (MISSING(a) || MISSING(b) || b == 0) return NA(integer);
  return a % b != 0 && (a < 0) != (b < 0) ? a % b + b : a % b;
}

DEFINE(quotient) {
  if (MISSING(a) || MISSING(b) || b == 0) return NA(integer);
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

#endif
