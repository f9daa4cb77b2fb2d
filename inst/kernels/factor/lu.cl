// Gaussian elimination of a panel with partial pivoting, one launch for each column.
//
// Rows stay where they are until the panel is done, so that no group writes what another reads.
// `places` says where each row would be by now. Each launch also looks for the next pivot, and
// leaves one candidate for each group.
//
// Options  PANEL: the most columns in a panel. GROUP is at least twice that.

#define CHUNK (PANEL < 8 ? PANEL : 8)
#define FOR_LEFT                                                              \
  UNROLL for (int first = 0; first < PANEL; first += CHUNK) if (first < left) \
      UNROLL for (int c = first; c < first + CHUNK; ++c)

typedef struct {
  REAL size;
  int row, place;
} Candidate;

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

// Eliminates column j, or with j = -1 only prepares. `candidates` has two halves, used in turn.
// `pivot_rows` and `swaps` receive the pivot's row and its place, which is LAPACK's interchange.
//
// Launch   1-D, a work-item for each row.
// Edges    A zero pivot leaves its column as it is. NaN counts as the largest size.
__kernel IN_GROUPS void eliminate(GRID(a), long rows, long cols, __global int* restrict places,
                                  __global Candidate* candidates, __global int* restrict pivot_rows,
                                  __global int* restrict swaps, long before, long j) {
  __local Candidate shared[2][GROUP];
  __local REAL pivot_row[PANEL + 1];  // From column j on.
  const int i = get_global_id(0);
  const int id = get_local_id(0);
  const int groups = get_num_groups(0);
  const Candidate none = {-1, 0, INT_MAX};

  // The loads do not wait for each other. Columns are counted from j + 1, in chunks that are left
  // out when they lie past the panel.
  int place = i >= rows ? -1 : j < 0 ? i : places[i];
  const int left = cols - j - 1;
  __global REAL* own = &AT(a, min((long)i, rows - 1), j + 1);
  REAL values[PANEL];
  FOR_LEFT values[c] = c < left && i < rows ? own[c * a_across] : 0;
  REAL share = j >= 0 && i < rows ? own[-a_across] : 0;

  Candidate pivot = none;
  for (int g = id; j >= 0 && g < groups; g += GROUP)
    pivot = better(pivot, candidates[(j & 1) * groups + g]);
  pivot = best_in_group(pivot, shared[0]);
  if (id <= PANEL) pivot_row[id] = j >= 0 && id <= left ? AT(a, pivot.row, j + id) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (j >= 0) {
    place = i == pivot.row ? j : place == j ? pivot.place : place;
    if (i == 0) {
      pivot_rows[j] = pivot.row;
      swaps[before + j] = before + pivot.place;
    }
    if (pivot_row[0] != 0) share /= pivot_row[0];
  }
  if (i < rows) places[i] = place;

  Candidate next = none;
  if (place > j) {
    FOR_LEFT values[c] = fma(-share, pivot_row[c + 1], values[c]);
    if (j >= 0) {
      own[-a_across] = share;
      FOR_LEFT if (c < left) own[c * a_across] = values[c];
    }
    if (left > 0) next.size = values[0] == values[0] ? fabs(values[0]) : INFINITY;
    next.row = i;
    next.place = place;
  }
  next = best_in_group(next, shared[1]);
  if (id == 0) candidates[(~j & 1) * groups + get_group_id(0)] = next;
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
