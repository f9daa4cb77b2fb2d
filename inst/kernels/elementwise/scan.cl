// Cumulative reductions of one line, after partials() of reduce.cl has reduced its pieces.

// Replaces each piece's state with that of everything before it. `running` links the blocks.
//
// Launch   1-D; only the first work-item works.
__kernel void precede(__global State* restrict parts, long pieces, __global State* restrict running,
                      int resumes) {
  if (get_global_id(0) != 0) return;
  State before = resumes ? *running : start();
  for (long piece = 0; piece < pieces; ++piece) {
    const State own = parts[piece];
    parts[piece] = before;
    merge(&before, own);
  }
  *running = before;
}

// Launch   1-D, a work-item for each piece in [begin, end).
__kernel void scan(__global const X* restrict x, long offset, long length, long first_index,
                   long piece_length, __global const State* restrict parts,
                   __global OUT* restrict out, long out_offset, long begin, long end) {
  const long piece = begin + get_global_id(0);
  if (piece >= end) return;
  State state = parts[piece];
  for (long r = piece * piece_length; r < min(length, (piece + 1) * piece_length); ++r) {
    add(&state, x[offset + r], 0, first_index + r, false);
    out[out_offset + r] = finish(state);
  }
}
