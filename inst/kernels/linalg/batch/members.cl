// What the kernels share that give each member of a batch to one team: a work-group, or a single
// work-item. It follows matrix/batch.cl.
//
// Launch   1-D, a team for each of `count` members, in groups from `first` on.
// Options  TEAM: GROUP or 1. On a CPU both are 1, and without barriers the programs build several
//          times faster.
// Edges    codes[1 + m] is 0, or says why member m failed. Its result is then NA, and codes[0] is
//          set to 1.

#define RESULTS OUTPUT, __global int *codes, long count
#if TEAM == 1
#define MEMBER (first * GROUP + (long)get_global_id(0))
#define ID 0
#define SYNC
#else
#define MEMBER (first + (long)get_group_id(0))
#define ID ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif
#define IS_SURPLUS (TEAM < GROUP && MEMBER >= count)
#define GO_TO_MEMBER(name) name += name##_offset + MEMBER * name##_stride

// For a loop with little of the work, which is not worth the time of a CPU's compiler.
#if GROUP == 1
#define PLAIN _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define PLAIN
#endif

// The team shares out the indices below `end`.
#define FOR_SHARE(i, end) PLAIN for (int i = ID; i < (end); i += TEAM)

// Ends a kernel whose result has `size` elements at `out`.
INLINE void report(int code, __global int* codes, long member, __global REAL* out, int size) {
  SYNC;
  if (ID == 0) codes[1 + member] = code;
  if (ID == 0 && code != 0) codes[0] = 1;
  FOR_SHARE(e, code == 0 ? 0 : size) out[e] = NA(REAL);
}
