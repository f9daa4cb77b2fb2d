// Gaussian elimination of a panel with partial pivoting (the jobs of LAPACK's getf2 and laswp).
//
// Rows stay where they are until the panel is done, and `positions` says where each would be by
// now. After a column, each group proposes its best row as the next pivot, so none can go on until
// all have got there. Either a launch does one column, or its groups meet at a grid-wide barrier.
//
// Options  PANEL: the most columns in a panel. GROUP is at least twice that.
//          GRID_SYNC: whether groups can wait for each other, which needs PTX. They must all be
//          running at once.

// The first `count` of a row's columns, in chunks that are left out when they lie past it.
#define CHUNK (PANEL < 8 ? PANEL : 8)
#define FOR_COLUMNS(count)                                                   \
  UNROLL for (int from = 0; from < PANEL; from += CHUNK) if (from < (count)) \
      UNROLL for (int c = from; c < from + CHUNK; ++c)

typedef struct {
  REAL magnitude;
  int row, position;
} Candidate;

typedef struct {
  Candidate best;
  REAL values[PANEL];
} Proposal;

// As in LAPACK, the first of equals.
INLINE Candidate better(Candidate a, Candidate b) {
  const bool wins =
      b.magnitude > a.magnitude || (b.magnitude == a.magnitude && b.position < a.position);
  return wins ? b : a;
}

INLINE Candidate best_in_group(Candidate own, __local Candidate* shared) {
  const int id = get_local_id(0);
  shared[id] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int gap = GROUP / 4; gap > 0; gap /= 4) {
    if (id < gap) {
      shared[id] = better(better(shared[id], shared[id + gap]),
                          better(shared[id + 2 * gap], shared[id + 3 * gap]));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  // Two are left if GROUP is not a power of 4. Otherwise the second is no better than the first.
  return better(shared[0], shared[1]);
}

// The grid-wide barrier. A group's counter counts the columns that it has proposed a row for.
INLINE void grid_arrive(__global volatile int* counter, int count) {
#if GRID_SYNC
  __asm__ volatile("membar.gl;" ::: "memory");
  *counter = count;
#endif
}

// After some seconds the launch fails, rather than hang.
INLINE void grid_wait(__global volatile int* counter, int count) {
#if GRID_SYNC
  for (int tries = 0; *counter < count; ++tries) {
    if (tries == 1 << 25) __asm__ volatile("trap;");
  }
  __asm__ volatile("membar.gl;" ::: "memory");
#endif
}

// Eliminates `steps` columns from `first` on, of which column -1 only prepares. `proposals` has two
// halves, used alternately. `pivot_rows` and `ipiv` receive the pivot's row and its position, as in
// LAPACK. `before` columns precede the panel.
//
// Launch   1-D, a work-item for each row. Several steps need GRID_SYNC or a single group.
// Edges    A zero pivot leaves its column as it is. NaN counts as the largest magnitude.
__kernel IN_GROUPS void lu_panel(VIEW(a), long rows, long cols, __global int* restrict positions,
                                 __global volatile Proposal* proposals,
                                 __global volatile int* counters, __global int* restrict pivot_rows,
                                 __global int* restrict ipiv, long before, long steps, long first) {
  __local Candidate shared[2][GROUP];
  __local REAL pivot_row[PANEL + 1];  // From column j on.
  const int i = get_global_id(0);
  const int id = get_local_id(0);
  const int group = get_group_id(0);
  const int groups = get_num_groups(0);
  const int end = first + steps;
  const Candidate none = {-1, i - id, INT_MAX};

  int position = i >= rows ? -1 : first < 0 ? i : positions[i];
  REAL values[PANEL + 1] = {0};  // From column j on.
  if (position >= first && i < rows) {
    if (first >= 0) values[0] = AT(a, i, first);
    FOR_COLUMNS(cols - first - 1)
    values[c + 1] = first + 1 + c < cols ? AT(a, i, first + 1 + c) : 0;
  }

  // PoCL miscompiles this loop if it might not be entered.
  int j = first;
  do {
    const int remaining = cols - j - 1;
    __global volatile Proposal* made = proposals + (j & 1) * groups;
    Candidate pivot = none;
    for (int g = id; j >= 0 && g < groups; g += GROUP) {
      grid_wait(counters + g, before + j + 1);
      const Candidate proposed = {made[g].best.magnitude, made[g].best.row, made[g].best.position};
      pivot = better(pivot, proposed);
    }
    pivot = best_in_group(pivot, shared[0]);
    if (id <= PANEL) {
      pivot_row[id] = j >= 0 && id <= remaining ? made[pivot.row / GROUP].values[id] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (j >= 0) {
      position = i == pivot.row ? j : position == j ? pivot.position : position;
      if (group == pivot.row / GROUP && id <= remaining) AT(a, pivot.row, j + id) = pivot_row[id];
      if (i == 0) {
        pivot_rows[j] = pivot.row;
        ipiv[before + j] = before + pivot.position;
      }
    }

    Candidate next = none;
    if (position > j) {
      const REAL multiplier = pivot_row[0] != 0 ? DIVIDE(values[0], pivot_row[0]) : values[0];
      if (j >= 0) AT(a, i, j) = multiplier;
      FOR_COLUMNS(remaining) values[c] = fma(-multiplier, pivot_row[c + 1], values[c + 1]);
      next.magnitude = values[0] == values[0] ? fabs(values[0]) : INFINITY;
      next.row = i;
      next.position = position;
    }
    next = best_in_group(next, shared[1]);
    if (i == next.row && remaining > 0) {
      __global volatile Proposal* own = proposals + (~j & 1) * groups + group;
      own->best.magnitude = next.magnitude;
      own->best.row = next.row;
      own->best.position = next.position;
      FOR_COLUMNS(remaining) own->values[c] = values[c];
      grid_arrive(counters + group, before + j + 2);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  } while (++j < end);

  if (i < rows) positions[i] = position;
  if (position >= end && end > 0) {
    FOR_COLUMNS(cols - end) if (end + c < cols) AT(a, i, end + c) = values[c];
  }
}

// Moves the rows of `a`, which starts at the panel's first row, to their positions: the `count`
// pivot rows to the top, and the rows that they displace down.
//
// Launch   1-D, 2 PANEL work-items for each column.
__kernel IN_GROUPS void interchange_rows(VIEW(a), long cols, long count,
                                         __global const int* positions,
                                         __global const int* pivot_rows) {
  const int k = get_local_id(0) % PANEL;
  const bool displaced = get_local_id(0) / PANEL % 2;
  const long col = get_global_id(0) / (2 * PANEL);
  const bool moves = col < cols && k < count && (!displaced || positions[k] >= count);
  const REAL value = moves ? AT(a, displaced ? k : pivot_rows[k], col) : 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (moves) AT(a, displaced ? positions[k] : k, col) = value;
}
