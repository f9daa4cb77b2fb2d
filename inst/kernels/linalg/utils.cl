// What the kernels of the factorisations share.
//
// Options  REAL: the element type. GROUP: the size of a work-group, a power of two.

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Matrices are scaled to about 1 or more first. A sum of squares below this may have lost digits to
// underflow, and is too small to matter.
#if RANK(REAL) == RANK_double
#define NEGLIGIBLE 0x1p-900
#else
#define NEGLIGIBLE 0x1p-100f
#endif

// Lets one instruction read two elements of a local array.
#define PAIRED __attribute__((aligned(16)))
