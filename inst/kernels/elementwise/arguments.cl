// What a fused expression takes from the host, shared as tile/arguments.cl is.

enum { kMaxSteps = 48, kMaxLeaves = 8, kMaxScalars = 24 };

// Element (i, j) is at offset + i * row_stride + j * col_stride. A stride of 0 broadcasts.
typedef struct {
  Size offset, row_stride, col_stride;
} LeafArguments;

typedef struct {
  LeafArguments leaves[kMaxLeaves];
  Size scalars[kMaxScalars];  // The bits of each, in the low half if it has 32.
  Size ticket;                // What to write to a warning's flag.
} ExpressionArguments;

// For interpreter.cl. An instruction has four bytes. From the lowest, they are the opcode, plus
// kWhole if it works on integers, and three registers, each plus kWhole if an integer there is to
// be widened. The registers are the leaves, the results of the steps, the scalars, and a zero.
enum {
  kWhole = 128,
  kFirstResult = kMaxLeaves,
  kFirstScalar = kFirstResult + kMaxSteps,
  kZero = kFirstScalar + kMaxScalars
};

typedef struct {
  int steps, leaves, scalars;
  int out_rank;  // Ranks stand for types, as in common.cl.
  int result;    // The register that is stored.
  int leaf_ranks[kMaxLeaves];
  unsigned instructions[kMaxSteps];
} Bytecode;
