// The kernels of k-means, apart from the search for the nearest centre.
//
// Sums by cluster have a fixed order, and no atomics on reals. The rows of the whole table are cut
// into segments of SEGMENT. In each, a cluster's members are linked in a list and added in order,
// and then the segments are added in order.
//
// Layout   x is a strided block of rows, which starts `skip` rows into its first segment. Labels
//          count from 1. Centres and sums are k by `depth`, and `parts` has such sums for each
//          segment of the block.
// Launch   1-D, over [begin, end), with a work-item for what each kernel says.
// Options  REAL: the type of all values. SEGMENT; SPAN, the columns that a work-item sums; CHUNK.

#define BLOCK_PARAMETERS \
  __global const REAL *restrict x, long offset, long ld, long rows, long depth
#define FIND_ITEM                             \
  const long item = begin + get_global_id(0); \
  if (item >= end) return

// For each row.
__kernel void relabel(__global const int* restrict found, __global int* restrict labels, long first,
                      __global int* changed, long begin, long end) {
  FIND_ITEM;
  if (labels[first + item] != found[item]) *changed = true;
  labels[first + item] = found[item];
}

// For each cluster in each segment. A list ends with -1. `first` and `skip` are multiples of 8.
__kernel void link_members(__global const int* restrict labels, long first, long rows, long skip,
                           long k, __global int* restrict heads, __global int* restrict next,
                           __global int* sizes, long begin, long end) {
  FIND_ITEM;
  const int label = item % k + 1, top = max(item / k * SEGMENT - skip, 0L);
  labels += first;
  int head = -1, size = 0;
  int i = min((item / k + 1) * SEGMENT - skip, rows);
#define LINK(row, own)  \
  if ((own) == label) { \
    next[row] = head;   \
    head = row;         \
    ++size;             \
  }
  for (; (i - top) % 8 != 0; --i) LINK(i - 1, labels[i - 1]);
#pragma unroll 2
  for (i -= 8; i >= top; i -= 8) {
    const int8 eight = *(__global const int8*)(labels + i);
    if (!any(eight == label)) continue;
    LINK(i + 7, eight.s7);
    LINK(i + 6, eight.s6);
    LINK(i + 5, eight.s5);
    LINK(i + 4, eight.s4);
    LINK(i + 3, eight.s3);
    LINK(i + 2, eight.s2);
    LINK(i + 1, eight.s1);
    LINK(i, eight.s0);
  }
  heads[item] = head;
  if (size > 0) atomic_add(sizes + label - 1, size);
}

// For each cluster, for each SPAN columns, in each segment. One that an earlier block began resumes
// from `unfinished`.
__kernel void sum_members(BLOCK_PARAMETERS, long skip, long k, __global const int* restrict heads,
                          __global const int* restrict next,
                          __global const REAL* restrict unfinished, __global REAL* restrict parts,
                          long begin, long end) {
  FIND_ITEM;
  const long spans = (depth + SPAN - 1) / SPAN, cluster = item % k;
  const long left = item / k % spans * SPAN, segment = item / k / spans;
  REAL sums[SPAN];
  UNROLL for (int e = 0; e < SPAN; ++e) {
    sums[e] = segment == 0 && skip > 0 ? unfinished[cluster + min(left + e, depth - 1) * k] : 0;
  }
  for (int i = heads[cluster + segment * k]; i >= 0; i = next[i]) {
    UNROLL for (int e = 0; e < SPAN; ++e) sums[e] += x[offset + i + min(left + e, depth - 1) * ld];
  }
  UNROLL for (int e = 0; e < SPAN; ++e) {
    if (left + e < depth) parts[cluster + (left + e + segment * depth) * k] = sums[e];
  }
}

// For each sum, of `count`. The segment after the `finished` ones, if any, waits in `unfinished`.
__kernel void add_segments(__global const REAL* restrict parts, long count, long finished,
                           long segments, __global REAL* restrict unfinished,
                           __global REAL* restrict sums, long begin, long end) {
  FIND_ITEM;
  REAL sum = sums[item];
#pragma unroll 8
  for (int segment = 0; segment < finished; ++segment) sum += parts[item + segment * count];
  sums[item] = sum;
  if (finished < segments) unfinished[item] = parts[item + finished * count];
}

// For each sum.
__kernel void divide_sums(__global const REAL* restrict sums, __global const int* restrict sizes,
                          long k, __global REAL* restrict means, long begin, long end) {
  FIND_ITEM;
  means[item] = DIVIDE(sums[item], (REAL)sizes[item % k]);
}

// For each row: its squared distance from its own centre.
__kernel void own_squares(BLOCK_PARAMETERS, __global const int* restrict labels, long first_label,
                          __global const REAL* restrict centres, long k,
                          __global REAL* restrict squares, long first, long begin, long end) {
  FIND_ITEM;
  centres += labels[first_label + item] - 1;
  REAL sum = 0;
#pragma unroll 4
  for (long col = 0; col < depth; ++col) {
    const REAL gap = x[offset + item + col * ld] - centres[col * k];
    sum += gap * gap;
  }
  squares[first + item] = sum;
}

// For each row. Column `kept` of `trials` has its squared distance from the nearest centre. All
// eight get what that would be with one of the eight rows of `tried` as a further centre.
__kernel void try_centres(BLOCK_PARAMETERS, __global const REAL* restrict tried, long kept,
                          __global REAL* restrict trials, long first, long trials_ld, long begin,
                          long end) {
  FIND_ITEM;
  CAT(REAL, 8) sums = 0;
#pragma unroll 4
  for (long col = 0; col < depth; ++col) {
    const CAT(REAL, 8) gaps = x[offset + item + col * ld] - vload8(col, tried);
    sums += gaps * gaps;
  }
  trials += first + item;
  sums = fmin(sums, trials[kept * trials_ld]);
#define PUT(t) trials[t * trials_ld] = sums.s##t
  PUT(0), PUT(1), PUT(2), PUT(3), PUT(4), PUT(5), PUT(6), PUT(7);
}

// For each of the eight trials in each CHUNK rows.
__kernel void sum_chunks(__global const REAL* restrict trials, long first, long trials_ld,
                         long rows, __global REAL* restrict sums, long begin, long end) {
  FIND_ITEM;
  const long top = item / 8 * CHUNK;
  const int count = min((long)CHUNK, rows - top);
  trials += first + top + item % 8 * trials_ld;
  REAL sum = 0;
#pragma unroll 8
  for (int i = 0; i < count; ++i) sum += trials[i];
  sums[item] = sum;
}
