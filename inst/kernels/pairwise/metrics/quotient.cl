// a / b, where b is positive and neither operand is near the ends of the range. NVIDIA's division
// branches for those, which keeps a work-item's pairs from overlapping. These are Newton's steps
// without the branch.
//
// The quotient is correctly rounded if it is wanted `exactly`, or is one of whole numbers below
// 2^22. Otherwise its error before rounding is about 2^-78, so that it nearly always is.
INLINE lanes ordinary_quotient(lanes a, lanes b, bool exactly) {
#if defined(__NV_CL_C_VERSION) && LANES == 1 && RANK(REAL) == RANK_double
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
  const double error = fma(-b, inverse, 1.0);
  inverse = fma(exactly ? fma(error, error, error) : error, inverse, inverse);
  const double near = a * inverse;
  return fma(fma(-near, b, a), inverse, near);
#else
  return DIVIDE(a, b);
#endif
}
