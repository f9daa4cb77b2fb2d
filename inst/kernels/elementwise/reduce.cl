// Reduces each line (a row or a column) of a fused expression, with a reduction from reductions/.
// That defines State (at most 32 bytes), start(), add(), merge() and finish(). It may also
// define add_modest(), a short way for values that pass IS_MODEST(), which no NaN may.
//
// partials() cuts each line into chunks and reduces those, and combine() merges the chunks. A team
// of adjacent work-items shares one chunk, so that a GPU reads a column in whole cache lines, and
// merges its states by a tree reduction in local memory.
//
// Layout   Element r of line l is element (r, l) of the expression, and its index among all
//          elements is first_index + l * index_stride + r. Chunk p of line l is
//          parts[p * lines + l].
// Launch   1-D groups of GROUP, a team for each chunk. A team's size divides GROUP.
// Options  X: the type that is reduced, to which the expression is widened. OUT: the result's.
//          TEAMS: whether a team may be larger than one.
//          WEIGHTED: whether there are weights, one for each r.
//          WRAPS: whether the one line instead runs through columns of `index_stride` rows.

#define BATCH 4

#if WRAPS
#define LOAD_ELEMENT(into, r) \
  LOAD_INPUTS(into, (first_index + (r)) % index_stride, (first_index + (r)) / index_stride)
#else
#define LOAD_ELEMENT(into, r) LOAD_INPUTS(into, r, line)
#endif

// One program also serves a reduction's `counterpart`, if its file says how: the minimum through
// the maximum, and the sum through the mean.
#ifndef COUNTERPART_VALUE
#define COUNTERPART_VALUE(value) (value)
#endif
#ifndef COUNTERPART_STATE
#define COUNTERPART_STATE(state)
#endif

INLINE X widened(EXPRESSION_TYPE given, bool counterpart) {
  const X value = WIDEN(EXPRESSION_TYPE, X, given);
  return counterpart ? COUNTERPART_VALUE(value) : value;
}

INLINE OUT finished(State state, bool counterpart) {
  if (counterpart) {
    COUNTERPART_STATE(state);
  }
  return finish(state);
}

INLINE State merge_team(State state, __local State* shared, int team) {
#if TEAMS
  const int id = get_local_id(0);
  for (int gap = team / 2; gap > 0; gap /= 2) {
    shared[id] = state;
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((id & (team - 1)) < gap) merge(&state, shared[id + gap]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#endif
  return state;
}

// Lines that are one chunk need no combine(): given `out`, it receives their results.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void partials(
    long length, long lines, long first_index, long index_stride,
    __global const X* restrict weights, long weights_offset, int na_rm, int counterpart, long team,
    long chunk_length, long chunks, __global State* restrict parts, __global OUT* restrict out,
    long out_offset, EXPRESSION_PARAMETERS) {
  __local State shared[TEAMS ? GROUP : 1];
  const uint part = (uint)get_global_id(0) / (uint)team;
  const uint member = (uint)get_global_id(0) % (uint)team;
  const long line = part % (uint)lines;
  const long chunk = part / (uint)lines;
  const long end = chunk < chunks ? min(length, (chunk + 1) * chunk_length) : 0;
  first_index += line * index_stride;

  State state = start();
  long r = chunk * chunk_length + member;
  for (; r + (BATCH - 1) * team < end; r += BATCH * team) {
    Inputs inputs[BATCH];
    X factors[BATCH];
    UNROLL for (int b = 0; b < BATCH; ++b) {
      LOAD_ELEMENT(inputs[b], r + b * team)
      factors[b] = WEIGHTED ? weights[weights_offset + r + b * team] : 0;
    }
    // With no branch between them, the steps of the elements interleave.
    EXPRESSION_TYPE values[BATCH];
    UNROLL for (int b = 0; b < BATCH; ++b) values[b] = EVALUATE_QUICKLY(inputs[b]);
#ifdef IS_MODEST
    bool are_modest = true;
    UNROLL for (int b = 0; b < BATCH; ++b) are_modest &= IS_MODEST(widened(values[b], counterpart));
    if (are_modest) {
      UNROLL for (int b = 0; b < BATCH; ++b) add_modest(&state, widened(values[b], counterpart));
      continue;
    }
#endif
    UNROLL for (int b = 0; b < BATCH; ++b) {
      add(&state, widened(CORRECTED(values[b], inputs[b]), counterpart), factors[b],
          first_index + r + b * team, na_rm);
    }
  }
#pragma nounroll
  for (; r < end; r += team) {
    Inputs inputs;
    LOAD_ELEMENT(inputs, r)
    add(&state, widened(EVALUATE(inputs), counterpart), WEIGHTED ? weights[weights_offset + r] : 0,
        first_index + r, na_rm);
  }
  state = merge_team(state, shared, team);
  if (member != 0 || chunk >= chunks) return;
  if (out) {
    State whole = start();
    merge(&whole, state);
    out[out_offset + line] = finished(whole, counterpart);
  } else {
    parts[part] = state;
  }
}

// A matrix that arrives in blocks keeps each line's state in `carry` from one to the next. After
// the last block `out` is given, and receives the results.
__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void combine(
    __global const State* restrict parts, long lines, long chunks, long team,
    __global State* restrict carry, long carry_offset, int has_carry, int counterpart,
    __global OUT* restrict out, long out_offset) {
  __local State shared[TEAMS ? GROUP : 1];
  const long line = (uint)get_global_id(0) / (uint)team;
  const uint member = (uint)get_global_id(0) % (uint)team;

  State state = start();
  for (long chunk = member; line < lines && chunk < chunks; chunk += team) {
    merge(&state, parts[chunk * lines + line]);
  }
  state = merge_team(state, shared, team);
  if (member != 0 || line >= lines) return;
  if (has_carry) merge(&state, carry[carry_offset + line]);
  if (out) {
    out[out_offset + line] = finished(state, counterpart);
  } else {
    carry[carry_offset + line] = state;
  }
}
