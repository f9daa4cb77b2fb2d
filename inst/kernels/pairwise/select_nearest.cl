// The epilogue that selects the nearest, the first step of filter and refine: of the pairs of
// queries (A) and rows of the data (B), it appends to a query's list the few within its bound.
//
// Layout   See FilterArguments.
// Options  ESTIMATED: whether to list the estimates of a fast formula, whose parameter is then its
//          rounding.
//          DIVIDED: whether there are divisors. They shrink an estimate's error with its value.
// Edges    A list that overflows, or an estimate that fails, goes into the cell's status.

// Results may be negative, so this is an arbitrary number near the end of float's range.
#define REJECTED (-0x1.b5a3c6p126f)

#define EPILOGUE_PARAMETERS LIST_PARAMETERS, FILTER_PARAMETERS

typedef struct {
  Lists lists;
  __global uint *counts, *statuses;
  __global const REAL* bounds;
  __global const int* bound_indices;
  uint capacity;
  int rows, first_index, own_row;
  __global const int2* excluded;
  __global const REAL *a_divisors, *b_divisors;
} Epilogue;

#define READ_EPILOGUE                                                                    \
  {                                                                                      \
    READ_LISTS, counts, statuses, bounds, bound_indices, list.capacity, operands.b.rows, \
        filter.first_index, filter.own_row, excluded, a_divisors, b_divisors             \
  }

INLINE bool wants(const Epilogue* filter, int i, int j, int rows) {
  return i < filter->lists.queries && j < filter->rows;
}

// The most that a value can be, if it is within `bound` once divided.
INLINE lanes undivided(const Epilogue* filter, lanes bound, int i, int j) {
  if (!DIVIDED) return bound;
  return bound * (LOAD_LANES(filter->a_divisors + i) + filter->b_divisors[j]) *
         (REAL)(1 + 0x1p-20f);
}

// A bound that is NaN rejects nothing.
INLINE lanes evaluate(const Epilogue* filter, const Metric* metric, State state, int i, int j) {
  const lanes bound = LOAD_LANES(filter->bounds + i);
#if ESTIMATED
  const lanes value = estimate(metric, state, i, j);
  const lanes sum = ROOTED && POWER == 2 ? bound * bound : bound;
  const lanes norm = POWER == 2 ? LOAD_LANES(metric->x_norms + i) : (lanes)1;
  const lanes reach = undivided(filter, WIDENED(sum, norm, metric->parameter), i, j);
  return value > reach ? (lanes)REJECTED : value < 0 ? (lanes)0 : value;
#else
  const lanes value = finish(metric, state, i, j);
  return value > undivided(filter, bound, i, j) ? (lanes)REJECTED : value;
#endif
}

// Not inlined: it seldom runs, and a work-item has dozens of pairs.
static __attribute__((noinline)) void append(__global REAL* distances, __global int* indices,
                                             long queries, __global uint* count, uint capacity,
                                             __global uint* status, REAL value, int index) {
  if (ESTIMATED && POWER == 2) {
    if (isnan(value)) {
      atomic_or(status, REPEAT | DISTRUST);
      return;
    }
    if (ROOTED) value = sqrt(value);
  }
  const uint slot = atomic_inc(count);
  if (slot >= capacity) {
    if (slot == capacity) atomic_or(status, REPEAT);
    return;
  }
  if (IS_UNSERVED(value)) atomic_or(status, REPAIR);
  distances[slot * queries] = isnan(value) ? NA(REAL) : value;
  indices[slot * queries] = index;
}

INLINE void offer(const Epilogue* filter, REAL value, int i, int j) {
  if (value == REJECTED || !wants(filter, i, j, 1) || j - i == filter->own_row) return;
  if (filter->excluded && excludes(filter->excluded[i], filter->first_index + j, 1)) return;
  if (DIVIDED) value = DIVIDE(value, filter->a_divisors[i] + filter->b_divisors[j]);
  const Entry entry = {value, filter->first_index + j};
  if (!ESTIMATED || (isnan(value) && POWER != 2)) {
    const Entry bound = {filter->bounds[i], filter->bound_indices[i]};
    if (precedes(bound, entry)) return;
  }
  append(filter->lists.values + i, filter->lists.indices + i, filter->lists.queries,
         filter->counts + i, filter->capacity, filter->statuses + i / CELL, value, entry.index);
}

INLINE void consume(const Epilogue* filter, lanes value, int i, int j) {
#if LANES == 1
  offer(filter, value, i, j);
#else
  if (all(value == REJECTED)) return;
  REAL each[LANES];
  STORE_LANES(value, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) offer(filter, each[lane], i + lane, j);
#endif
}
