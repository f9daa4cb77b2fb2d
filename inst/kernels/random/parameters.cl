// The arithmetic of draws, and the parameters of a distribution: one number, or a recycled vector.
//
// Options  REAL: the type to compute in.  PARAMETER: that of the vectors, which is no narrower.

typedef REAL real;
#define AS_REAL(number) LITERAL(REAL, number)

#if RANK(REAL) == RANK_double
#define next_uniform mrg31k3p_double
#else
#define next_uniform mrg31k3p_float
#endif

// The kernel arguments of a parameter. Without a buffer it is the one number `name_value`.
#define DECLARE_PARAMETER(name) \
  __global const PARAMETER *restrict name, long name##_offset, long name##_length, real name##_value

#define PARAMETER_AT(name, k) \
  (name ? (real)name[name##_offset + (k < name##_length ? k : k % name##_length)] : name##_value)
