// a / b, correctly rounded, where b is positive and neither operand is near the ends of the range.
// NVIDIA's division branches for those, which keeps a work-item's pairs from overlapping. These
// are its Newton steps without the branch.
INLINE lanes ordinary_quotient(lanes a, lanes b) {
#if defined(__NV_CL_C_VERSION) && LANES == 1 && RANK(REAL) == RANK_double
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
  const double error = fma(-b, inverse, 1.0);
  inverse = fma(fma(error, error, error), inverse, inverse);
  const double near = a * inverse;
  return fma(fma(-near, b, a), inverse, near);
#else
  return DIVIDE(a, b);
#endif
}
