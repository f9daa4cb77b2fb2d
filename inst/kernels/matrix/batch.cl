// Batches as the parameters of a kernel, which Chunk::bind() sets.
//
// Layout   Member m of an operand starts at offset + m * stride. Results are contiguous.
// Options  REAL: the element type. GROUP: the size of a work-group, a power of two.

#define MEMBERS(name) \
  __global const REAL *name, long name##_offset, long name##_ld, long name##_stride
#define OUTPUT __global REAL *out, long out_offset
#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))
