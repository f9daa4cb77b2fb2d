// Compressed sparse rows (CSR): their expansion into a dense block, and their product with a dense
// matrix (SpMM).
//
// Layout   `starts`, from `starts_offset` on, has the number of each row's first entry in the whole
//          matrix. `indices` and `values` have the entry numbered `first` at `offset`.
// Launch   1-D; the surplus work-items do nothing.
// Options  REAL: element type.
// Edges    Only stored entries are multiplied, so a zero that is not stored cancels NA and Inf.
//
// No element is written twice, so nothing is atomic and every sum has a fixed order.

#define SPARSE_PARAMETERS                                                      \
  __global const int *starts, long starts_offset, __global const int *indices, \
      __global const REAL *values, long offset, long first

// A work-item for each entry from `first` on. `out` holds zeros, for `cols` columns from `left`.
__kernel void expand_rows(SPARSE_PARAMETERS, __global REAL* restrict out, long rows, long left,
                          long cols, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k >= end) return;
  const long col = indices[offset + k] - left;
  if (col < 0 || col >= cols) return;
  long row = 0;
  for (long beyond = rows; beyond - row > 1;) {
    const long middle = (row + beyond) / 2;
    const bool reached = starts[starts_offset + middle] <= first + k;
    row = reached ? middle : row;
    beyond = reached ? beyond : middle;
  }
  out[row + col * rows] = values[offset + k];
}

// A row is summed in segments, so that a long one keeps many work-items busy. The segments have
// consecutive slots, from this one on. The next row's may begin after a gap.
#define SEGMENT 256  // As in src/linalg/sparse_product.cpp.
#define FIRST_SLOT(row) ((row) + (starts[starts_offset + (row)] - first) / SEGMENT)

// A work-item for each slot and each of the `width` columns of `dense`, in work-groups of any size.
// `dense` and `sums` are stored by rows, so that neighbours read adjacent addresses.
__kernel void sum_segments(SPARSE_PARAMETERS, long rows, __global const REAL* restrict dense,
                           long width, __global REAL* restrict sums, long first_group) {
  const long item = first_group * get_local_size(0) + get_global_id(0);
  const long slot = item / width;
  if (slot >= FIRST_SLOT(rows)) return;
  long row = 0;
  for (long beyond = rows; beyond - row > 1;) {
    const long middle = (row + beyond) / 2;
    const bool reached = FIRST_SLOT(middle) <= slot;
    row = reached ? middle : row;
    beyond = reached ? beyond : middle;
  }
  const long from = starts[starts_offset + row] + (slot - FIRST_SLOT(row)) * SEGMENT;
  const int count = (int)min((long)SEGMENT, starts[starts_offset + row + 1] - from);
  indices += offset + (count > 0 ? from - first : 0);
  values += offset + (count > 0 ? from - first : 0);
  dense += item - slot * width;
  REAL sum = 0;
  for (int k = 0; k < count; ++k) sum = fma(values[k], dense[indices[k] * width], sum);
  sums[item] = sum;
}

// A work-item for each element of the product, which lies at out_offset + row * down + col *
// across.
__kernel void add_segments(__global const int* starts, long starts_offset, long first,
                           __global const REAL* restrict sums, long width,
                           __global REAL* restrict out, long out_offset, long down, long across,
                           int accumulates, long begin, long end) {
  const long item = begin + get_global_id(0);
  if (item >= end) return;
  const long row = item / width, col = item - row * width;
  out += out_offset + row * down + col * across;
  REAL sum = accumulates ? *out : 0;
  const long beyond = FIRST_SLOT(row + 1);
  for (long slot = FIRST_SLOT(row); slot < beyond; ++slot) sum += sums[slot * width + col];
  *out = sum;
}
