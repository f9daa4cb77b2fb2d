// What a job of the tiled loop is written in: SIMD lanes, so that one source serves scalars and
// vectors, and the two sizes that every form keeps to.
//
// Options  ACCUMULATED, LANES: see loop.cl.

#define CELL 128
#define FOLD_COLUMNS 32

// A job may define this anew: see loop.cl.
#define WITH_EARLIER(job, state, i, j) (state)

// `tally` counts. Comparing vectors gives -1 for true, in integers of the same size.
#if LANES == 1
#define LANES_OF(T) T
#define LOAD_LANES(from) (*(from))
#define STORE_LANES(value, to) (*(to) = (value))
#define ANY(condition) (condition)
#define COUNT(tally, condition) ((tally) += (condition))
typedef int tally;
#else
#define LANES_OF(T) CAT(T, LANES)
#define LOAD_LANES(from) CAT(vload, LANES)(0, from)
#define STORE_LANES(value, to) CAT(vstore, LANES)(value, 0, to)
#define ANY(condition) any(condition)
#define COUNT(tally, condition) ((tally) -= (condition))
#if RANK(ACCUMULATED) == RANK_double
typedef LANES_OF(long) tally;
#else
typedef LANES_OF(int) tally;
#endif
#endif
#define CONVERT_LANES(T, value) CAT(convert_, LANES_OF(T))(value)
typedef LANES_OF(ACCUMULATED) lanes;
