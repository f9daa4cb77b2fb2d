// Gaussian elimination of a panel with partial pivoting (the jobs of LAPACK's getf2 and laswp). It
// follows mailbox.cl and scrambled.cl.
//
// Rows stay where they are until the panel is done, and `positions` says where each would be by
// now. After a column, each group posts its best row as the next pivot, so none can go on until all
// have got there.
//
// Options  GROUP is at least twice PANEL.
//          MOVES: those of a work-item in permute_rows().
//          WARP_MAXIMA: whether a warp finds its best row with PTX, of compute capability 8.0.

// The first `count` of a row's columns, in chunks that are left out when they lie past it.
#define CHUNK (PANEL < 8 ? PANEL : 8)
#define FOR_COLUMNS(count)                                                   \
  UNROLL for (int from = 0; from < PANEL; from += CHUNK) if (from < (count)) \
      UNROLL for (int c = from; c < from + CHUNK; ++c)

typedef struct {
  REAL magnitude;
  int owner;  // A work-item or a group.
  int position;
} Candidate;

// As in LAPACK, the first of equals.
INLINE Candidate better(Candidate a, Candidate b) {
  const bool wins =
      b.magnitude > a.magnitude || (b.magnitude == a.magnitude && b.position < a.position);
  return wins ? b : a;
}

#if WARP_MAXIMA
#define CANDIDATES (GROUP / 32)

// Whether `key` is the greatest among the lanes that are still `in`.
INLINE bool leads_warp(bool in, uint key) {
  uint most;
  __asm__ volatile("redux.sync.max.u32 %0, %1, 0xffffffff;" : "=r"(most) : "r"(in ? key : 0));
  return in && key == most;
}

// Magnitudes have the order of their bits, and -1 comes first once its sign is turned.
INLINE Candidate best_in_group(Candidate own, __local Candidate* shared) {
  const ulong bits = TO_BITS(own.magnitude) << (64 - 8 * sizeof(REAL)) ^ 1ul << 63;
  if (leads_warp(leads_warp(leads_warp(true, bits >> 32), bits), ~own.position)) {
    shared[get_local_id(0) / 32] = own;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Candidate best[CANDIDATES];
  UNROLL for (int k = 0; k < CANDIDATES; ++k) best[k] = shared[k];
  UNROLL for (int k = CANDIDATES - 1; k > 0; --k) best[k / 2] = better(best[k / 2], best[k]);
  return best[0];
}
#else
#define CANDIDATES GROUP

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
#endif

// For the row that starts at a place on the diagonal.
typedef struct {
  int pivot_position;  // LAPACK's ipiv.
  int pivot_row;       // The row that takes its place at the end of the panel,
  int position;        // and where it goes then.
} Interchange;

// Eliminates `steps` columns from `first` on, of which column -1 only prepares. The panel starts at
// (before, before). A group's box holds its best row, and then the magnitude with the position.
//
// Launch   1-D, a work-item for each row.
// Edges    A zero pivot leaves its column as it is. NaN counts as the largest magnitude.
__kernel IN_GROUPS void lu_panel(__global REAL* a, long offset, long ld, long before,
                                 long panel_rows, long panel_cols, __global int* restrict positions,
                                 __global Interchange* restrict interchanges, Mail mail,
                                 long first_tag, long steps, long first) {
  __local Candidate shared[2][CANDIDATES];
  __local REAL best_row[PANEL] PAIRED;
  __local REAL pivot_row[PANEL + 2] PAIRED;  // Column j is at 1.
  const int rows = panel_rows, cols = panel_cols, end = first + steps;
  const int i = get_global_id(0);
  const int id = get_local_id(0);
  const Candidate none = {-1, 0, INT_MAX};
  a += offset + before + before * ld;
  interchanges += before;

  int j = first;
  int position = i >= rows ? -1 : j < 0 ? i : positions[i];
  REAL values[PANEL + 1] = {0};  // From column j on.
  if (position >= j && i < rows) {
    __global const REAL* at = a + i + j * ld;
    if (j >= 0) values[0] = *at;
    FOR_COLUMNS(cols - j - 1) {
      at += ld;
      if (j + 1 + c < cols) values[c + 1] = *at;
    }
  }

  // PoCL miscompiles this loop if it might not be entered.
  do {
    const int remaining = cols - j - 1;
    const ushort tag = first_tag + j;
    Candidate pivot = none;
    for (int g = id; j >= 0 && g < (int)get_num_groups(0); g += GROUP) {
      const Letter letter = receive(mail, box_of(mail, g, j) + PANEL, tag);
      const Candidate proposed = {value_in(letter), g, note_in(letter)};
      pivot = better(pivot, proposed);
    }
    pivot = best_in_group(pivot, shared[0]);
    if (id <= PANEL) {
      const bool posted = j >= 0 && id <= remaining;
      pivot_row[id + 1] =
          posted ? value_in(receive(mail, box_of(mail, pivot.owner, j) + id, tag)) : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (j >= 0 && position == pivot.position) {
      interchanges[j].pivot_position = before + position;
      interchanges[j].pivot_row = i;
    }
    if (j >= 0) {
      position = position == pivot.position ? j : position == j ? pivot.position : position;
    }
    Candidate next = none;
    REAL finished = values[0];
    if (position > j) {
      if (pivot_row[1] != 0) finished = DIVIDE(finished, pivot_row[1]);
      FOR_COLUMNS(remaining) values[c] = fma(-finished, pivot_row[c + 2], values[c + 1]);
      if (j >= 0) a[i + j * ld] = finished;
      next.magnitude = values[0] == values[0] ? fabs(values[0]) : INFINITY;
      next.owner = id;
      next.position = position;
    }
    next = best_in_group(next, shared[1]);
    const Mail box = box_of(mail, get_group_id(0), j + 1);
    if (id == next.owner && remaining > 0) {
      post(box + PANEL, tag + 1, next.magnitude, next.position);
      FOR_COLUMNS(remaining) best_row[c] = values[c];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < remaining) post(box + id, tag + 1, best_row[id], 0);
    barrier(CLK_GLOBAL_MEM_FENCE);  // So a single group never waits.
  } while (++j < end);

  // A pivot row has stood still since its column, and any other row since the last.
  if (i < rows) positions[i] = position;
  if (i < cols && end == cols) interchanges[i].position = position;
  if (position >= first && position >= 0 && end > 0) {
    const int from_col = min(position, end);
    __global REAL* at = a + i + from_col * ld;
    FOR_COLUMNS(cols - from_col) {
      if (from_col + c < cols) *at = values[c];
      at += ld;
    }
  }
}

// Moves the rows of `a`, which starts at the first row of a panel, to their positions: the `count`
// pivot rows to the top, and the rows that they displace down.
//
// Launch   1-D, 2 PANEL work-items for each column.
__kernel IN_GROUPS void interchange_rows(__global REAL* a, long offset, long ld, long cols,
                                         long before, long count,
                                         __global const Interchange* interchanges, Mail mail) {
  const int k = get_local_id(0) % PANEL;
  const bool displaced = get_local_id(0) / PANEL % 2;
  const long col = get_global_id(0) / (2 * PANEL);
  const Interchange own = interchanges[before + min((long)k, count - 1)];
  const bool moves =
      col < cols && k < count && (!displaced || own.position >= count) && !GAVE_UP(mail);
  a += offset + col * ld;
  const REAL value = moves ? a[displaced ? k : own.pivot_row] : 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (moves) a[displaced ? own.position : k] = value;
}

// Makes at most MOVES * GROUP moves at once, each from row x to row y, in the columns outside
// [gap, gap_end). For many panels together, that reads each line of the cache only once.
//
// Launch   1-D, a group for each of those columns.
__kernel IN_GROUPS void permute_rows(__global REAL* a, long offset, long ld, long gap, long gap_end,
                                     __global const int2* moves, long count) {
  const long col = get_group_id(0);
  a += offset + (col < gap ? col : col + gap_end - gap) * ld;
  REAL values[MOVES];
  UNROLL for (int m = 0, k = get_local_id(0); m < MOVES; ++m, k += GROUP) {
    values[m] = k < count ? a[moves[k].x] : 0;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  UNROLL for (int m = 0, k = get_local_id(0); m < MOVES; ++m, k += GROUP) {
    if (k < count) a[moves[k].y] = values[m];
  }
}

// The first `cols` columns of `out` are the rows `order` of b, or of the identity if b is null.
// The others are sines of a hash of their place.
//
// Launch   1-D, a work-item for each element in [begin, end).
__kernel void gather_sides(__global REAL* out, long rows, long cols, __global const int* order,
                           __global const REAL* b, long offset, long ld, REAL probe_size,
                           long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long i = k % rows, j = k / rows;
  if (j < cols) {
    out[k] = b ? b[offset + order[i] + j * ld] : order[i] == j;
    return;
  }
  out[k] = probe_size * sinpi(scrambled(k - rows * cols + 1) * 0x1p-31f);
}
