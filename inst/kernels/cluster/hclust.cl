// The table of dissimilarities between clusters, for hierarchical clustering.
//
// Layout   `table` is the lower triangle of n slots, by columns. groups[i] is -1 for a slot that is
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

// As in src/cluster/hclust_device.cpp. The cluster in slot `b` joins that in slot `a`.
typedef struct {
  REAL height, a_size, b_size;
  int a, b;
} Join;

INLINE long place(long n, int i, int j) {
  const long col = min(i, j);
  return col * n + max(i, j) - (col * (col + 3) >> 1) - 1;
}

// Sets `invalid` if a distance is not finite. With `table`, which may be `from`, it also copies the
// distances there, `squared` or not.
//
// Launch   1-D, a work-item for each element in [begin, end).
__kernel void prepare(__global const X* from, __global REAL* table, int squared,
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
    __global const REAL* restrict table, long n, __global const int* restrict groups,
    __global const int* restrict slots, long listed, __global const int* restrict rows, long parts,
    __global Nearest* restrict found, long first_group) {
  __local Nearest bests[GROUP];
  const long number = first_group + get_group_id(0);
  const int id = get_local_id(0);
  const int i = rows[number / parts];
  const int own = groups[i];
  const int end = (number % parts + 1) * listed / parts;

  Nearest best = {INFINITY, -1};
  for (int first = number % parts * listed / parts + id; first < end; first += 4 * GROUP) {
    Nearest next[4];  // Loaded together, to overlap the waits.
    UNROLL for (int e = 0; e < 4; ++e) {
      const int j = first + e * GROUP < end ? slots[first + e * GROUP] : i;
      const int group = groups[j];
      next[e].slot = group < 0 || group == own ? -1 : j;
      next[e].value = next[e].slot < 0 ? INFINITY : table[place(n, i, j)];
    }
    UNROLL for (int e = 0; e < 4; ++e) {
      if (next[e].value <= best.value && is_nearer(next[e], best, i)) best = next[e];
    }
  }

  bests[id] = best;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < width && is_nearer(bests[id + width], bests[id], i)) bests[id] = bests[id + width];
  }
  if (id == 0) found[number] = bests[0];
}

// Gives the cluster that join p makes the group first_label + p.
//
// Launch   1-D, a work-item for each join in [begin, end).
__kernel void label(__global const Join* restrict joins, long first_label,
                    __global int* restrict groups, __global REAL* restrict sizes, long begin,
                    long end) {
  const long p = begin + get_global_id(0);
  if (p >= end) return;
  const Join join = joins[p];
  groups[join.a] = first_label + p;
  groups[join.b] = -1;
  sizes[join.a] = join.a_size + join.b_size;
}

// The formula of Lance and Williams, for a cluster of `size` at `to_a` and `to_b` from the two that
// join. Rounding must not bring it nearer than both were, or known neighbours would be wrong.
// An overflow stays infinite, and so reaches the last height.
INLINE REAL joined(int linkage, Join join, REAL to_a, REAL to_b, REAL size) {
  const REAL a = join.a_size, b = join.b_size;
  REAL value = fmax(to_a, to_b);
  if (linkage == AVERAGE) {
    value = (a * to_a + b * to_b) / (a + b);
  } else if (linkage == MCQUITTY) {
    value = (to_a + to_b) / 2;
  } else if (linkage == WARD) {
    value = ((a + size) * to_a + (b + size) * to_b - size * join.height) / (a + b + size);
  }
  return isfinite(value) ? fmax(value, fmin(to_a, to_b)) : INFINITY;
}

// Updates the table for joins that have been labelled. The four elements between two joins belong
// to the earlier one.
//
// Launch   1-D, a group for each of `parts` parts of the slots for each join, from `first_group`
// on.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void update(
    __global REAL* table, long n, __global const int* restrict groups,
    __global const int* restrict slots, long listed, __global const REAL* restrict sizes,
    __global const Join* restrict joins, long first_label, long linkage, long parts,
    long first_group) {
  const long number = first_group + get_group_id(0);
  const long p = number / parts;
  const Join join = joins[p];
  const int end = (number % parts + 1) * listed / parts;
  for (int s = number % parts * listed / parts + get_local_id(0); s < end; s += GROUP) {
    const int j = slots[s];
    const long other = groups[j] - first_label;
    if (groups[j] < 0 || (other >= 0 && other <= p)) continue;
    __global REAL* result = table + place(n, join.a, j);
    const REAL to_b = table[place(n, join.b, j)];
    if (other < 0) {
      *result = joined(linkage, join, *result, to_b, sizes[j]);
    } else {
      const Join later = joins[other];
      const REAL first = joined(linkage, join, *result, to_b, later.a_size);
      const REAL second = joined(linkage, join, table[place(n, join.a, later.b)],
                                 table[place(n, join.b, later.b)], later.b_size);
      *result = joined(linkage, later, first, second, join.a_size + join.b_size);
    }
  }
}
