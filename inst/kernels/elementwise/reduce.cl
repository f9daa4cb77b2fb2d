// Reduces each line of a matrix (a row or a column), with a reduction from reductions/. That
// defines State (at most 32 bytes), start(), add(), merge() and finish().
//
// partials() cuts each line into pieces and reduces those, and combine() merges the pieces. A team
// of adjacent work-items shares one piece, so that a GPU reads a column in whole cache lines.
//
// Layout   Element r of line l is at offset + l * line_step + r * step, and its index among all
//          elements is first_index + l * index_step + r. Piece p of line l is parts[p * lines + l].
// Launch   1-D groups of GROUP, a team for each piece. A team's size divides GROUP.
// Options  X, OUT: the element types. TEAMS: whether a team may be larger than one.
//          WEIGHTED: whether there are weights, one for each r.

#define BATCH 4

INLINE State merge_team(State state, __local State* shared, int team) {
#if TEAMS
  const int id = get_local_id(0);
  for (int apart = team / 2; apart > 0; apart /= 2) {
    shared[id] = state;
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((id & (team - 1)) < apart) merge(&state, shared[id + apart]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
  return state;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void partials(
    __global const X* restrict x, long offset, long step, long line_step, long length, long lines,
    long first_index, long index_step, __global const X* restrict weights, long weights_offset,
    int skip, long team, long piece_length, long pieces, __global State* restrict parts) {
  __local State shared[TEAMS ? GROUP : 1];
  const uint part = (uint)get_global_id(0) / (uint)team;
  const uint member = (uint)get_global_id(0) % (uint)team;
  const long line = part % (uint)lines;
  const long piece = part / (uint)lines;
  const long end = piece < pieces ? min(length, (piece + 1) * piece_length) : 0;
  x += offset + line * line_step;
  first_index += line * index_step;

  State state = start();
  long r = piece * piece_length + member;
  for (; r + (BATCH - 1) * team < end; r += BATCH * team) {
    X values[BATCH], factors[BATCH];
    UNROLL for (int b = 0; b < BATCH; ++b) {
      values[b] = x[(r + b * team) * step];
      factors[b] = WEIGHTED ? weights[weights_offset + r + b * team] : 0;
    }
    UNROLL for (int b = 0; b < BATCH; ++b) {
      add(&state, values[b], factors[b], first_index + r + b * team, skip);
    }
  }
#pragma nounroll
  for (; r < end; r += team) {
    add(&state, x[r * step], WEIGHTED ? weights[weights_offset + r] : 0, first_index + r, skip);
  }
  state = merge_team(state, shared, team);
  if (member == 0 && piece < pieces) parts[part] = state;
}

// A matrix that arrives in blocks keeps each line's state in `running` from one to the next. After
// the last block `out` is given, and receives the results.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void combine(
    __global const State* restrict parts, long lines, long pieces, long team,
    __global State* restrict running, int resumes, __global OUT* restrict out, long out_offset) {
  __local State shared[TEAMS ? GROUP : 1];
  const long line = (uint)get_global_id(0) / (uint)team;
  const uint member = (uint)get_global_id(0) % (uint)team;

  State state = start();
  for (long piece = member; line < lines && piece < pieces; piece += team) {
    merge(&state, parts[piece * lines + line]);
  }
  state = merge_team(state, shared, team);
  if (member != 0 || line >= lines) return;
  if (resumes) merge(&state, running[line]);
  if (out) {
    out[out_offset + line] = finish(state);
  } else {
    running[line] = state;
  }
}
