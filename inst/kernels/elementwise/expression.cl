// What a kernel needs to evaluate a fused expression. src/elementwise/expression_source.cpp follows
// this file with those of functions/, and with the steps between BEGIN_ and END_EXPRESSION. Then
//
//   EXPRESSION_PARAMETERS       are the kernel's parameters for it
//   Inputs                      holds one element of each leaf
//   LOAD_INPUTS(into, i, j)     reads them, so that several loads can be in flight
//   EVALUATE(inputs)            is the result, of EXPRESSION_TYPE
//   EVALUATE_QUICKLY(inputs)    is the same, but for which of NA and NaN a missing result is
//   CORRECTED(value, inputs)    makes the one from the other
//
// Options  EXPRESSION_REAL: the one real type that the steps work in, if any does.
// Edges    `flags`, unless null, gets the ticket at [0] for a new NaN and at [1] for an overflow.

#define from_bits_integer(bits) as_int((uint)(bits))
#define from_bits_float(bits) as_float((uint)(bits))
#define from_bits_double(bits) as_double(bits)
#define FROM_BITS(T, bits) CAT(from_bits_, T)(bits)
#define to_bits_integer(value) as_uint(value)
#define to_bits_float(value) as_uint(value)
#define to_bits_double(value) as_long(value)
#define TO_BITS(T, value) CAT(to_bits_, T)(value)

#define WARN_IF(condition, flag) \
  if (flags && (condition)) flags[flag] = expression->ticket

#define LEAF_PARAMETER(T, k) , __global const T* leaf##k
#define EXPRESSION_PARAMETERS           \
  const ExpressionArguments expression, \
      __global long *flags FOR_LEAVES(LEAF_PARAMETER, LEAF_PARAMETER)

#define LEAF_INDEX(leaf, i, j) ((leaf).offset + (i) * (leaf).row_stride + (j) * (leaf).col_stride)
#define LOAD_LEAF(T, k) loaded->x##k = leaf##k[LEAF_INDEX(expression.leaves[k], row, col)];
#define LOAD_TABLE(T, k) loaded->x##k = leaf##k;
#define LOAD_INPUTS(into, i, j)       \
  {                                   \
    Inputs* loaded = &(into);         \
    const long row = (i), col = (j);  \
    FOR_LEAVES(LOAD_LEAF, LOAD_TABLE) \
  }

#define LEAF_MEMBER(T, k) T x##k;
#define TABLE_MEMBER(T, k) __global const T* x##k;
#define BEGIN_EXPRESSION                                                             \
  typedef struct {                                                                   \
    FOR_LEAVES(LEAF_MEMBER, TABLE_MEMBER)                                            \
    char unused;                                                                     \
  } Inputs;                                                                          \
  INLINE EXPRESSION_TYPE run_steps(Inputs in, const ExpressionArguments* expression, \
                                   __global long* flags, bool keeps_na) {
// Telling NA from NaN at each step costs as much as the arithmetic. With QUICK_FIRST it can change
// only a result that is missing anyway, so it is left to a second run for those.
#define END_EXPRESSION                                                                            \
  }                                                                                               \
  INLINE EXPRESSION_TYPE corrected(EXPRESSION_TYPE value, Inputs in,                              \
                                   const ExpressionArguments* expression, __global long* flags) { \
    return QUICK_FIRST && value != value ? run_steps(in, expression, flags, true) : value;        \
  }
#define EVALUATE_QUICKLY(inputs) run_steps(inputs, &expression, flags, !QUICK_FIRST)
#define CORRECTED(value, inputs) corrected(value, inputs, &expression, flags)
#define EVALUATE(inputs) CORRECTED(EVALUATE_QUICKLY(inputs), inputs)
