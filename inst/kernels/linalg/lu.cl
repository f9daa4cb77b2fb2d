// Gaussian elimination of a panel with partial pivoting.
//
// Rows stay where they are until the panel is done, and `places` says where each would be by now.
// After a column, each group offers its best row as the next pivot, so no group can go on until all
// have got there. Either a launch does one column, or its groups wait for each other.
//
// Options  PANEL: the most columns in a panel. GROUP is at least twice that.
//          WAITS: whether groups can wait, which needs PTX. They must all be running at once.

// The first `count` of a row's columns, in chunks that are left out when they lie past it.
#define CHUNK (PANEL < 8 ? PANEL : 8)
#define FOR_COLUMNS(count)                                                   \
  UNROLL for (int from = 0; from < PANEL; from += CHUNK) if (from < (count)) \
      UNROLL for (int c = from; c < from + CHUNK; ++c)

typedef struct {
  REAL size;
  int row, place;
} Candidate;

typedef struct {
  Candidate best;
  REAL values[PANEL];
} Offer;

// As in LAPACK, the first of equals.
INLINE Candidate better(Candidate a, Candidate b) {
  return b.size > a.size || (b.size == a.size && b.place < a.place) ? b : a;
}

INLINE Candidate best_in_group(Candidate own, __local Candidate* shared) {
  const int id = get_local_id(0);
  shared[id] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int apart = GROUP / 4; apart > 0; apart /= 4) {
    if (id < apart) {
      shared[id] = better(better(shared[id], shared[id + apart]),
                          better(shared[id + 2 * apart], shared[id + 3 * apart]));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  // Two are left if GROUP is not a power of 4. Otherwise the second is no better than the first.
  return better(shared[0], shared[1]);
}

// A group's mark counts the columns that it has made offers for.
INLINE void announce(__global volatile int* mark, int count) {
#if WAITS
  __asm__ volatile("membar.gl;" ::: "memory");
  *mark = count;
#endif
}

// After some seconds the launch fails, rather than hang.
INLINE void await(__global volatile int* mark, int count) {
#if WAITS
  for (int tries = 0; *mark < count; ++tries) {
    if (tries == 1 << 25) __asm__ volatile("trap;");
  }
  __asm__ volatile("membar.gl;" ::: "memory");
#endif
}

// Eliminates `steps` columns from `first` on, of which column -1 only prepares. `offers` has two
// halves, used in turn. `pivot_rows` and `swaps` receive the pivot's row and its place, which is
// LAPACK's interchange. `before` columns precede the panel.
//
// Launch   1-D, a work-item for each row. Several steps need WAITS or a single group.
// Edges    A zero pivot leaves its column as it is. NaN counts as the largest size.
__kernel IN_GROUPS void eliminate(GRID(a), long rows, long cols, __global int* restrict places,
                                  __global volatile Offer* offers, __global volatile int* marks,
                                  __global int* restrict pivot_rows, __global int* restrict swaps,
                                  long before, long steps, long first) {
  __local Candidate shared[2][GROUP];
  __local REAL pivot_row[PANEL + 1];  // From column j on.
  const int i = get_global_id(0);
  const int id = get_local_id(0);
  const int group = get_group_id(0);
  const int groups = get_num_groups(0);
  const int end = first + steps;
  const Candidate none = {-1, i - id, INT_MAX};

  int place = i >= rows ? -1 : first < 0 ? i : places[i];
  REAL values[PANEL + 1] = {0};  // From column j on.
  if (place >= first && i < rows) {
    if (first >= 0) values[0] = AT(a, i, first);
    FOR_COLUMNS(cols - first - 1)
    values[c + 1] = first + 1 + c < cols ? AT(a, i, first + 1 + c) : 0;
  }

  // PoCL miscompiles this loop if it might not be entered.
  int j = first;
  do {
    const int left = cols - j - 1;
    __global volatile Offer* made = offers + (j & 1) * groups;
    Candidate pivot = none;
    for (int g = id; j >= 0 && g < groups; g += GROUP) {
      await(marks + g, before + j + 1);
      const Candidate offered = {made[g].best.size, made[g].best.row, made[g].best.place};
      pivot = better(pivot, offered);
    }
    pivot = best_in_group(pivot, shared[0]);
    if (id <= PANEL) pivot_row[id] = j >= 0 && id <= left ? made[pivot.row / GROUP].values[id] : 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (j >= 0) {
      place = i == pivot.row ? j : place == j ? pivot.place : place;
      if (group == pivot.row / GROUP && id <= left) AT(a, pivot.row, j + id) = pivot_row[id];
      if (i == 0) {
        pivot_rows[j] = pivot.row;
        swaps[before + j] = before + pivot.place;
      }
    }

    Candidate next = none;
    if (place > j) {
      const REAL share = pivot_row[0] != 0 ? values[0] / pivot_row[0] : values[0];
      if (j >= 0) AT(a, i, j) = share;
      FOR_COLUMNS(left) values[c] = fma(-share, pivot_row[c + 1], values[c + 1]);
      next.size = values[0] == values[0] ? fabs(values[0]) : INFINITY;
      next.row = i;
      next.place = place;
    }
    next = best_in_group(next, shared[1]);
    if (i == next.row && left > 0) {
      __global volatile Offer* own = offers + (~j & 1) * groups + group;
      own->best.size = next.size;
      own->best.row = next.row;
      own->best.place = next.place;
      FOR_COLUMNS(left) own->values[c] = values[c];
      announce(marks + group, before + j + 2);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  } while (++j < end);

  if (i < rows) places[i] = place;
  if (place >= end && end > 0) {
    FOR_COLUMNS(cols - end) if (end + c < cols) AT(a, i, end + c) = values[c];
  }
}

// Moves the rows of `a`, which starts at the panel's first row, to their places: the `count` pivot
// rows to the top, and the rows that they displace down.
//
// Launch   1-D, 2 PANEL work-items for each column.
__kernel IN_GROUPS void move_rows(GRID(a), long cols, long count, __global const int* places,
                                  __global const int* pivot_rows) {
  const int k = get_local_id(0) % PANEL;
  const bool displaced = get_local_id(0) / PANEL % 2;
  const long col = get_global_id(0) / (2 * PANEL);
  const bool moves = col < cols && k < count && (!displaced || places[k] >= count);
  const REAL value = moves ? AT(a, displaced ? k : pivot_rows[k], col) : 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (moves) AT(a, displaced ? places[k] : k, col) = value;
}
