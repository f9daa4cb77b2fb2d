// What the kernels of the factorisations share.
//
// Layout   Element (i, j) of a grid is at offset + i * down + j * across, so the same kernel serves
//          a matrix, its transpose, and either in reverse order.
// Options  REAL: the element type. GROUP: the size of a work-group, a power of two.

#define GRID(name) __global REAL *name, long name##_offset, long name##_down, long name##_across
#define AT(name, i, j) name[name##_offset + (i)*name##_down + (j)*name##_across]
#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// Matrices are scaled to about 1 first. A sum of squares below this may have lost digits to
// underflow, and is too small to matter.
#if RANK(REAL) == RANK_double
#define NEGLIGIBLE 0x1p-900
#else
#define NEGLIGIBLE 0x1p-100f
#endif
