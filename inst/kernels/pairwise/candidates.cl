// What the kernels of the neighbour search share: each query's list of candidates.
//
// Layout   Slot s of query q is at q + s * queries in `distances` and `indices`. Indices count the
//          data's rows from 1. A list has counts[q] entries, of which pruned[q] are not new.
//          No neighbour of q comes after the entry (bounds[q], bound_indices[q]).
//          An entry with the index INT_MAX stands for no row, but for the radius of the search.
//          statuses[q / CELL] collects what the host must do for a cell of queries.
// Options  REAL: the type of the values.

#define REPEAT 1    // The last rows must be filtered again.
#define DISTRUST 2  // The fast formula has failed.
#define REPAIR 4    // Some values are UNSERVED.
#define CROWDED 8   // Estimates that cannot be told apart fill half of a list's spare slots.

#define LIST_PARAMETERS                                                      \
  const ListArguments list, __global REAL *distances, __global int *indices, \
      __global uint *counts, __global uint *pruned, __global REAL *bounds,   \
      __global int *bound_indices, __global uint *statuses
#define READ_LISTS \
  { distances, indices, list.queries }

// The buffers are those of SearchTerms (src/pairwise/select_nearest.h) for A and B, or null.
#define FILTER_PARAMETERS                                               \
  const FilterArguments filter, __global const int2 *restrict excluded, \
      __global const REAL *restrict a_divisors, __global const REAL *restrict b_divisors

// Whether a query passes over all `count` rows of the data from the one with this index on.
INLINE bool excludes(int2 excluded, int index, int count) {
  return index > excluded.x && index - 1 <= excluded.y - count;
}

typedef struct {
  __global REAL* values;
  __global int* indices;
  long queries;
} Lists;

typedef struct {
  REAL value;
  int index;
} Entry;

INLINE Entry get_entry(const Lists* lists, int query, long slot) {
  const long at = query + slot * lists->queries;
  const Entry entry = {lists->values[at], lists->indices[at]};
  return entry;
}

INLINE void put_entry(const Lists* lists, int query, long slot, Entry entry) {
  const long at = query + slot * lists->queries;
  lists->values[at] = entry.value;
  lists->indices[at] = entry.index;
}

// The order of neighbours: by distance, NA last, and then by index.
INLINE bool precedes(Entry a, Entry b) {
  if (isnan(a.value) != isnan(b.value)) return isnan(b.value);
  return a.value < b.value || (!(a.value > b.value) && a.index < b.index);
}

// The most that a direct sum can be if its estimate is `sum`, and the other way round. Estimates
// are off by up to `rounding` (|a|^2 + |b|^2), and |b|^2 is at most 2 |a|^2 + 2 sum. The constant
// covers underflow; only programs in double have estimates.
#define WIDENED(sum, norm, rounding) ((sum) + 4 * (rounding) * ((norm) + (sum)) + (REAL)TINY)
#if RANK(REAL) == RANK_double
#define TINY 1e-280
#else
#define TINY 0
#endif

// The same for estimates from rounded rows. Each lies within `relative` times its length, and half
// of `absolute`, of its true row, so the triangle inequality bounds the distance.
INLINE REAL widened_for_rounding(REAL sum, REAL norm, REAL rounding, REAL relative, REAL absolute) {
  const REAL root = sqrt(WIDENED(sum, norm, rounding));
  const REAL wide = root + relative * (2 * sqrt(norm) + root) + absolute;
  return wide * wide;
}
