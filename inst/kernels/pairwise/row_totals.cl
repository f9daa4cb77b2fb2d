// Adds up what row_sums.cl leaves, with a reduction from elementwise/reductions. Each row takes its
// tiles in order, and each pass has states of its own, so the result depends on no cut into blocks.
//
// Layout   `states` has a column of `padded_rows` for each of the two passes.
// Launch   1-D, a work-item for each row in [begin, end).
// Options  X: the type of the parts. OUT: the result's, which is the same.

#define CELL 128
#define IN_FLIGHT 8

// Takes the cells that are marked if `pass` is 1, and otherwise all. The first call for a
// block of rows `starts` both states.
__kernel void add_tiles(__global const X* restrict parts, long padded_rows, long tiles,
                        long tile_cols, __global const uchar* restrict unserved, long pass,
                        int starts, __global State* restrict states, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;
  if (starts) states[i] = states[i + padded_rows] = start();
  State state = states[i + pass * padded_rows];
#pragma nounroll
  for (int first = 0; first < tiles; first += IN_FLIGHT) {
    X values[IN_FLIGHT];
    bool taken[IN_FLIGHT];
    UNROLL for (int b = 0; b < IN_FLIGHT; ++b) {
      const int t = first + b;
      taken[b] =
          t < tiles && unserved[i / CELL + t * tile_cols / CELL * (padded_rows / CELL)] >= pass;
    }
    UNROLL for (int b = 0; b < IN_FLIGHT; ++b) values[b] =
        taken[b] ? parts[i + (first + b) * padded_rows] : 0;
    UNROLL for (int b = 0; b < IN_FLIGHT; ++b) add(&state, values[b], 0, 0, false);
  }
  states[i + pass * padded_rows] = state;
}

__kernel void finish_rows(__global const State* restrict states, long padded_rows,
                          __global OUT* restrict out, long out_offset, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;
  State state = states[i];
  merge(&state, states[i + padded_rows]);
  out[out_offset + i] = finish(state);
}
