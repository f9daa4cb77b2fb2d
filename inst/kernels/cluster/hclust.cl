// The table of dissimilarities between clusters, for hierarchical clustering: nearest-neighbour
// searches and Lance-Williams updates.
//
// Layout   `table` is the lower triangle of n slots, by columns. labels[i] is -1 for a slot that is
//          no longer used, and otherwise a number that the slots of one cluster share.
//          `slots` lists `listed` slots in ascending order, among them all that are used.
// Options  X: the type of the distances. REAL: that of the table.
//          GROUP: the size of a work-group, a power of two.

// Linkages, as numbered in src/cluster/hclust_table.h. Any other is complete linkage.
#define AVERAGE 2
#define MCQUITTY 3
#define WARD 4

// As in src/cluster/hclust_table.h.
typedef struct {
  REAL value;
  int slot;
} Nearest;

// As in src/cluster/hclust_device.cpp. The cluster in slot `b` merges into that in slot `a`.
typedef struct {
  REAL height, a_size, b_size;
  int a, b;
} Merge;

INLINE long packed_index(long n, int i, int j) {
  const long col = min(i, j);
  return col * n + max(i, j) - (col * (col + 3) >> 1) - 1;
}

// Sets `invalid` if a distance is not finite. With `table`, which may be `from`, it also copies the
// distances there, `squared` or not.
//
// Launch   1-D, a work-item for each element in [begin, end).
__kernel void prepare_table(__global const X* from, __global REAL* table, int squared,
                            __global uint* invalid, long begin, long end) {
  const long at = begin + get_global_id(0);
  if (at >= end) return;
  const REAL value = from[at];
  if (!isfinite(value)) *invalid = 1;
  if (table) table[at] = squared ? value * value : value;
}

// Among equals the smallest i ^ slot wins. That is symmetric, so that tied slots pair off.
INLINE bool is_nearer(Nearest a, Nearest b, int i) {
  if (a.slot < 0 || b.slot < 0) return a.slot >= 0;
  return a.value < b.value || (a.value == b.value && (a.slot ^ i) < (b.slot ^ i));
}

// For each of `rows`, the nearest slot of another cluster in each of `parts` parts of the slots.
// A part without one gives the slot -1.
//
// Launch   1-D, a group for each part of each row, from `first_group` on.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void find_nearest(
    __global const REAL* restrict table, long n, __global const int* restrict labels,
    __global const int* restrict slots, long listed, __global const int* restrict rows, long parts,
    __global Nearest* restrict found, long first_group) {
  __local Nearest bests[GROUP];
  const long number = first_group + get_group_id(0);
  const int id = get_local_id(0);
  const int i = rows[number / parts];
  const int own = labels[i];
  const int end = (number % parts + 1) * listed / parts;

  Nearest best = {INFINITY, -1};
  for (int first = number % parts * listed / parts + id; first < end; first += 4 * GROUP) {
    Nearest next[4];  // Loaded together, to overlap the waits.
    UNROLL for (int e = 0; e < 4; ++e) {
      const int j = first + e * GROUP < end ? slots[first + e * GROUP] : i;
      const int other = labels[j];
      next[e].slot = other < 0 || other == own ? -1 : j;
      next[e].value = next[e].slot < 0 ? INFINITY : table[packed_index(n, i, j)];
    }
    UNROLL for (int e = 0; e < 4; ++e) {
      if (next[e].value <= best.value && is_nearer(next[e], best, i)) best = next[e];
    }
  }

  bests[id] = best;
  for (int gap = GROUP / 2; gap > 0; gap /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < gap && is_nearer(bests[id + gap], bests[id], i)) bests[id] = bests[id + gap];
  }
  if (id == 0) found[number] = bests[0];
}

// Gives the cluster that merge p makes the label first_label + p.
//
// Launch   1-D, a work-item for each merge in [begin, end).
__kernel void label_merges(__global const Merge* restrict merges, long first_label,
                           __global int* restrict labels, __global REAL* restrict sizes, long begin,
                           long end) {
  const long p = begin + get_global_id(0);
  if (p >= end) return;
  const Merge merge = merges[p];
  labels[merge.a] = first_label + p;
  labels[merge.b] = -1;
  sizes[merge.a] = merge.a_size + merge.b_size;
}

// The Lance-Williams formula, for a cluster of `size` at `to_a` and `to_b` from the two that
// merge. Rounding must not bring it nearer than both were, or known neighbours would be wrong.
// An overflow stays infinite, and so reaches the last height.
INLINE REAL lance_williams(int linkage, Merge merge, REAL to_a, REAL to_b, REAL size) {
  const REAL a = merge.a_size, b = merge.b_size;
  REAL value = fmax(to_a, to_b);
  if (linkage == AVERAGE) {
    value = DIVIDE(a * to_a + b * to_b, a + b);
  } else if (linkage == MCQUITTY) {
    value = (to_a + to_b) / 2;
  } else if (linkage == WARD) {
    value = DIVIDE((a + size) * to_a + (b + size) * to_b - size * merge.height, a + b + size);
  }
  return isfinite(value) ? fmax(value, fmin(to_a, to_b)) : INFINITY;
}

// Updates the table for merges that have been labelled. The four elements between two merges belong
// to the earlier one.
//
// Launch   1-D, a group for each of `parts` parts of the slots for each merge, from
//          `first_group` on.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void update_distances(
    __global REAL* table, long n, __global const int* restrict labels,
    __global const int* restrict slots, long listed, __global const REAL* restrict sizes,
    __global const Merge* restrict merges, long first_label, long linkage, long parts,
    long first_group) {
  const long number = first_group + get_group_id(0);
  const long p = number / parts;
  const Merge merge = merges[p];
  const int end = (number % parts + 1) * listed / parts;
  for (int s = number % parts * listed / parts + get_local_id(0); s < end; s += GROUP) {
    const int j = slots[s];
    const long other = labels[j] - first_label;
    if (labels[j] < 0 || (other >= 0 && other <= p)) continue;
    __global REAL* result = table + packed_index(n, merge.a, j);
    const REAL to_b = table[packed_index(n, merge.b, j)];
    if (other < 0) {
      *result = lance_williams(linkage, merge, *result, to_b, sizes[j]);
    } else {
      const Merge later = merges[other];
      const REAL first = lance_williams(linkage, merge, *result, to_b, later.a_size);
      const REAL second = lance_williams(linkage, merge, table[packed_index(n, merge.a, later.b)],
                                         table[packed_index(n, merge.b, later.b)], later.b_size);
      *result = lance_williams(linkage, later, first, second, merge.a_size + merge.b_size);
    }
  }
}
