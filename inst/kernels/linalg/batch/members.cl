// What the kernels share that give each member of a batch to one work-group. It follows
// matrix/batch.cl.
//
// Launch   1-D, a group for each member from `first` on.
// Options  GROUP is 1 on a CPU, and without barriers the programs build several times faster.
// Edges    codes[m] is 0, or says why member m failed. Its result is then NA.

#define RESULTS OUTPUT, __global int* codes
#define MEMBER (first + (long)get_group_id(0))
#define GO_TO_MEMBER(name) name += name##_offset + MEMBER * name##_stride

#if GROUP == 1
#define ID 0
#define SYNC
#else
#define ID ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// For a loop with little of the work, which is not worth the compiler's time.
#if GROUP == 1
#define PLAIN _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define PLAIN
#endif

// The group shares out the indices below `count`.
#define FOR_SHARE(i, count) PLAIN for (int i = ID; i < (count); i += GROUP)

// Ends a kernel whose result has `size` elements at `out`.
INLINE void report(int code, __global int* to, __global REAL* out, int size) {
  SYNC;
  if (ID == 0) *to = code;
  FOR_SHARE(e, code == 0 ? 0 : size) out[e] = NA(REAL);
}
