// map.cl for any expression of the common functions, by a register machine that runs its bytecode.
// One program so serves all the work that is too small to repay a build of its own.
//
// Layout   As in map.cl. A register holds the bits of an integer or of a WORK.
// Launch   1-D, a work-item for each element in [begin, end).
// Options  REAL_CASES, WHOLE_CASES: a case for each opcode.

#define INDEXES_PRIVATE_MEMORY  // For Quirks::misvectorises_arrays.

#if RANK(WORK) == RANK_double
typedef long Bits;
#else
typedef uint Bits;
#endif

INLINE Bits read_leaf(__global const void* leaf, int rank, long index) {
  if (rank < RANK_float) return ((__global const uint*)leaf)[index];
  if (rank == RANK(WORK)) return ((__global const Bits*)leaf)[index];
  const float value = ((__global const float*)leaf)[index];
  return TO_BITS(WORK, WIDEN(float, WORK, value));
}

INLINE Bits read_register(const Bits* registers, uint byte) {
  const Bits bits = registers[byte % kWhole];
  const int whole = FROM_BITS(integer, bits);
  return byte & kWhole ? TO_BITS(WORK, WIDEN(integer, WORK, whole)) : bits;
}

INLINE Bits run_instruction(uint opcode, Bits x, Bits y, Bits z,
                            const ExpressionArguments* expression, __global long* flags) {
  const bool keeps_na = true;
  if (opcode & kWhole) {
    const int a = FROM_BITS(integer, x), b = FROM_BITS(integer, y), c = FROM_BITS(integer, z);
    switch (opcode) { WHOLE_CASES }
  } else {
    const WORK a = FROM_BITS(WORK, x), b = FROM_BITS(WORK, y), c = FROM_BITS(WORK, z);
    switch (opcode) { REAL_CASES }
  }
  return 0;
}

#define FOR_LEAVES(LEAF, TABLE) \
  LEAF(void, 0)                 \
  LEAF(void, 1) LEAF(void, 2) LEAF(void, 3) LEAF(void, 4) LEAF(void, 5) LEAF(void, 6) LEAF(void, 7)
#define READ_LEAF(T, k) \
  if (k < code->leaves) \
    registers[k] = read_leaf(leaf##k, code->leaf_ranks[k], LEAF_INDEX(expression.leaves[k], i, j));

// Rusticl crashes on a variable index into a parameter, even in a loop that could be unrolled. So
// the scalars are copied by name, and the code lies in a buffer.
#define READ_SCALAR(s) registers[kFirstScalar + (s)] = expression.scalars[s]
#define READ_SCALARS(s)    \
  if ((s) < code->scalars) \
  READ_SCALAR(s), READ_SCALAR((s) + 1), READ_SCALAR((s) + 2), READ_SCALAR((s) + 3)

__kernel void map(__global void* out, long offset, long ld, long rows, EXPRESSION_PARAMETERS,
                  __global const Bytecode* restrict code, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long j = k < rows ? 0 : k / rows;
  const long i = k - j * rows;

  Bits registers[kZero + 1];
  registers[kZero] = 0;
  FOR_LEAVES(READ_LEAF, READ_LEAF)
  READ_SCALARS(0);
  READ_SCALARS(4);
  READ_SCALARS(8);
  READ_SCALARS(12);
  READ_SCALARS(16);
  READ_SCALARS(20);
#pragma nounroll
  for (int step = 0; step < code->steps; ++step) {
    const uint word = code->instructions[step];
    registers[kFirstResult + step] =
        run_instruction(word & 255, read_register(registers, word >> 8 & 255),
                        read_register(registers, word >> 16 & 255),
                        read_register(registers, word >> 24), &expression, flags);
  }
  if (code->out_rank == RANK(WORK)) {
    ((__global Bits*)out)[offset + i + j * ld] = registers[code->result];
  } else {
    ((__global uint*)out)[offset + i + j * ld] = (uint)registers[code->result];
  }
}
