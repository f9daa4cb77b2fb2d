// Top-k selection and heapsort of the lists of candidates. The first k slots of a list are a binary
// max-heap: the last entry is on top.
//
// Launch   1-D, a work-item for each query in the cells that start at `tops`, from `first_group`
//          on. A launch covers the slots in [begin, end), so that it is short for any k.
// Options  CELL: the queries in a cell.

INLINE int find_query(__global const int* tops, long first_group) {
  const long item = first_group * get_local_size(0) + get_global_id(0);
  return tops[item / CELL] + item % CELL;
}

// Adds `entry` to a heap of `size` entries.
INLINE void sift_up(const Lists* lists, int query, long size, Entry entry) {
  long slot = size;
  for (; slot > 0; slot = (slot - 1) / 2) {
    const Entry parent = get_entry(lists, query, (slot - 1) / 2);
    if (!precedes(parent, entry)) break;
    put_entry(lists, query, slot, parent);
  }
  put_entry(lists, query, slot, entry);
}

// Exchanges the top of a heap of `size` entries for the entry in the slot `outside`.
INLINE void exchange_top(const Lists* lists, int query, long size, long outside) {
  const Entry entry = get_entry(lists, query, outside);
  put_entry(lists, query, outside, get_entry(lists, query, 0));
  long slot = 0;
  for (long next = 1; next < size; slot = next, next = 2 * next + 1) {
    const Entry left = get_entry(lists, query, next);
    const Entry right = get_entry(lists, query, min(next + 1, size - 1));
    const bool takes_right = precedes(left, right);
    const Entry child = takes_right ? right : left;
    if (!precedes(entry, child)) break;
    put_entry(lists, query, slot, child);
    next += takes_right;
  }
  put_entry(lists, query, slot, entry);
}

INLINE Entry widen_entry(Entry entry, REAL norm, REAL rounding, REAL relative, REAL absolute,
                         bool rooted) {
  REAL sum = rooted ? entry.value * entry.value : entry.value;
  sum = relative > 0 ? widened_for_rounding(sum, norm, rounding, relative, absolute)
                     : WIDENED(sum, norm, rounding);
  const Entry wide = {rooted ? sqrt(sum) : sum, isnan(entry.value) ? entry.index : INT_MAX};
  return wide;
}

// Takes the new entries into the heap, or all of them `afresh`. The last launch then tightens the
// bound and drops what lies past it. Where the values are estimates, `rounding` is not zero, and
// the entries that direct sums could still move into the first k stay behind the heap.
// A cell that must REPEAT only loses its new entries.
__kernel void prune(LIST_PARAMETERS, __global const int* restrict tops, long k, long begin,
                    long end, int afresh, __global const REAL* restrict norms, REAL rounding,
                    REAL relative, REAL absolute, int rooted, long first_group) {
  const int query = find_query(tops, first_group);
  if (query >= list.queries) return;
  // Others of the cell may be setting CROWDED.
  if (!afresh && (atomic_or(statuses + query / CELL, 0) & REPEAT)) counts[query] = pruned[query];
  const long count = counts[query];
  const long old = afresh ? 0 : pruned[query];
  if (count == old) return;

  const Lists lists = READ_LISTS;
  for (long slot = max(begin, old); slot < min(end, count); ++slot) {
    const Entry entry = get_entry(&lists, query, slot);
    if (slot < k) {
      sift_up(&lists, query, slot, entry);
    } else if (precedes(entry, get_entry(&lists, query, 0))) {
      exchange_top(&lists, query, k, slot);
    }
  }
  if (end < list.capacity) return;

  long size = min(count, k);
  if (count >= k) {
    const REAL norm = norms ? norms[query] : 1;
    Entry bound = get_entry(&lists, query, 0);
    if (rounding > 0) {
      bound = widen_entry(bound, norm, rounding, relative, absolute, rooted);
      const Entry reach = widen_entry(bound, norm, rounding, relative, absolute, rooted);
      for (long slot = k; slot < count; ++slot) {
        const Entry entry = get_entry(&lists, query, slot);
        if (!precedes(reach, entry)) put_entry(&lists, query, size++, entry);
      }
    }
    if (2 * (size - k) > list.capacity - k) atomic_or(statuses + query / CELL, CROWDED);
    bounds[query] = bound.value;
    bound_indices[query] = bound.index;
  }
  counts[query] = pruned[query] = size;
}

// Drops the entries from `first_index` on, in the slots from `begin` to `end`, and leaves no heap.
// The bound still holds.
__kernel void forget(LIST_PARAMETERS, __global const int* restrict tops, long first_index,
                     long begin, long end, long first_group) {
  const int query = find_query(tops, first_group);
  if (query >= list.queries) return;
  const Lists lists = READ_LISTS;
  const long count = counts[query];
  long size = begin > 0 ? pruned[query] : 0;
  for (long slot = begin; slot < min(end, count); ++slot) {
    const Entry entry = get_entry(&lists, query, slot);
    if (entry.index < first_index || entry.index == INT_MAX)
      put_entry(&lists, query, size++, entry);
  }
  pruned[query] = size;
  if (end >= list.capacity) counts[query] = size;
}

// Fills the slots from end - 1 down to begin with the last entries of a heap of `end`.
__kernel void sort_heap(LIST_PARAMETERS, __global const int* restrict tops, long begin, long end,
                        long first_group) {
  const int query = find_query(tops, first_group);
  if (query >= list.queries) return;
  const Lists lists = READ_LISTS;
  for (long slot = end - 1; slot >= begin; --slot) exchange_top(&lists, query, slot, slot);
}
