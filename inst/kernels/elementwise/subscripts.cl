// R's subscripts as lists of indices from 0, for the gather of matrix/select.cl. A list is first
// made with LEFT_OUT for what is not chosen, and then compacted.
//
// Layout   A subscript is contiguous from `offset`. In a list -1 is NA.
// Launch   1-D, a work-item for each k in [begin, end), except for compact().
// Options  T: the subscript's type.  GROUP, RUN: see compact().
// Edges    Numbers are truncated towards zero. `findings` collects the bits HAS_ZERO, HAS_NEGATIVE
//          and INVALID, which are options too.

#define NA_INDEX (-1)
#define LEFT_OUT (-2)

// LONG_MIN for NA and NaN. An infinity is NA too, unless the subscript is `bounded`.
INLINE long position_of(T value, bool bounded) {
  if (IS_MISSING(T, value)) return LONG_MIN;
#if IS_REAL(T)
  if (isinf(value) && !bounded) return LONG_MIN;
  return (long)clamp(value, (T)-0x1p62f, (T)0x1p62f);
#else
  return value;
#endif
}

// With `bounded`, as along a matrix's margin, a position past the end is invalid, and otherwise NA.
__kernel void from_numbers(__global const T* restrict subscript, long offset, long extent,
                           int bounded, __global long* restrict list, __global uint* findings,
                           long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long position = position_of(subscript[offset + k], bounded);
  list[k] = position == 0 ? LEFT_OUT : position > 0 && position <= extent ? position - 1 : NA_INDEX;
  if (position == LONG_MIN) return;
  if (bounded && (position > extent || position < -INT_MAX)) atomic_or(findings, INVALID);
  if (position <= 0) atomic_or(findings, position == 0 ? HAS_ZERO : HAS_NEGATIVE);
}

// Two columns of `count` numbers: an element's row and column. As in R, the column is not looked at
// after a row of NA or 0.
__kernel void from_pairs(__global const T* restrict subscript, long offset, long count, long rows,
                         long cols, __global long* restrict list, __global uint* findings,
                         long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long i = position_of(subscript[offset + k], true);
  const long j = i == LONG_MIN || i == 0 ? i : position_of(subscript[offset + count + k], true);
  const bool valid =
      (i == LONG_MIN || (i >= 0 && i <= rows)) && (j == LONG_MIN || (j >= 0 && j <= cols));
  list[k] = j == LONG_MIN || !valid ? NA_INDEX : j == 0 ? LEFT_OUT : i - 1 + (j - 1) * rows;
  if (!valid || j == 0) atomic_or(findings, valid ? HAS_ZERO : INVALID);
}

// A mask of `length` flags, recycled. Without any, it chooses everything. As in which(), NA is left
// out unless it `keeps_na`.
__kernel void from_mask(__global const T* restrict mask, long offset, long length, long extent,
                        int keeps_na, __global long* restrict list, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const T flag = length == 0 ? 1 : mask[offset + (k < length ? k : k % length)];
  const bool missing = IS_MISSING(T, flag);
  list[k] = flag == 0 || (missing && !keeps_na) ? LEFT_OUT : missing || k >= extent ? NA_INDEX : k;
}

// Strikes negative positions from a list of everything. Only zeros may stand among them.
__kernel void exclude(__global const T* restrict subscript, long offset, long extent,
                      __global long* list, __global uint* findings, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long position = position_of(subscript[offset + k], false);
  if (position > 0 || position == LONG_MIN) {
    atomic_or(findings, INVALID);
  } else if (position < 0 && position >= -extent) {
    list[-position - 1] = LEFT_OUT;
  }
}

// Stream compaction in two launches, of a group for each GROUP * RUN indices. The first has no
// `out`, and counts those that each group keeps. The second gets in `counts` where each starts.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void compact(
    __global const long* restrict list, __global long* restrict counts, __global long* restrict out,
    long begin, long end) {
  __local uint sums[GROUP];
  const uint item = get_local_id(0);
  const long group = begin / (GROUP * RUN) + get_group_id(0);
  const long first = (group * GROUP + item) * RUN;
  long indices[RUN];
  uint own = 0;
  UNROLL for (int s = 0; s < RUN; ++s) {
    indices[s] = first + s < end ? list[first + s] : LEFT_OUT;
    own += indices[s] != LEFT_OUT;
  }
  uint sum = own;
  for (uint reach = 1; reach < GROUP; reach *= 2) {
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += item >= reach ? sums[item - reach] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (out) {
    long at = counts[group] + sum - own;
    UNROLL for (int s = 0; s < RUN; ++s) {
      if (indices[s] != LEFT_OUT) out[at++] = indices[s];
    }
  } else if (item == GROUP - 1) {
    counts[group] = sum;
  }
}
