// A substream for each element of a result, and uniform numbers finer than one draw.
//
// Element k draws from substream k of a stream, so it may take as many draws as rejection needs
// without moving any other. A work-item jumps to its first element, and then steps from the start
// of one substream to that of its next by a single matrix-vector product.
//
// Layout   `stream` is one contiguous state, `jumps` counts substreams, and `step` is the jump by
// as
//          many as a work-group has items.
// Launch   1-D groups from `first_group`, each for `per_item` times as many elements as it has
//          items. Neighbours take neighbouring elements.

#define WALK_ARGUMENTS                                                                          \
  __global const int *restrict stream, long stream_offset, __global const uint *restrict jumps, \
      Jump step, long count, long per_item, long first_group

typedef struct {
  long k, end;
  mrg31k3p start;  // Of substream k.
} Walk;

#define BEGIN_WALK() begin_walk(stream + stream_offset, jumps, count, per_item, first_group)

INLINE Walk begin_walk(__global const int* stream, __global const uint* jumps, long count,
                       long per_item, long first_group) {
  const long span = per_item * get_local_size(0);
  const long first = (first_group + get_group_id(0)) * span;
  Walk walk = {first + get_local_id(0), min(first + span, count), mrg31k3p_load(stream, 1)};
  if (walk.k < walk.end) walk.start = jump_ahead(walk.start, jumps, walk.k);
  return walk;
}

INLINE mrg31k3p select_state(bool first, mrg31k3p x, mrg31k3p y) {
  const mrg31k3p chosen = {first ? x.a0 : y.a0, first ? x.a1 : y.a1, first ? x.a2 : y.a2,
                           first ? x.b0 : y.b0, first ? x.b1 : y.b1, first ? x.b2 : y.b2};
  return chosen;
}

// To the work-item's next element, if it `moves`. There is no branch, or the compiler would make an
// inner loop of the attempts at one element, in which all SIMD lanes wait for the unluckiest.
INLINE void walk_on(Walk* walk, Jump step, bool moves) {
  walk->k += moves ? get_local_size(0) : 0;
  walk->start = select_state(moves, JUMPED(walk->start, step.by), walk->start);
}

// Two draws as a whole number below WIDE_RANGE, which is nearly 2^62.
#define WIDE_RANGE ((ulong)MRG31K3P_M1 * MRG31K3P_M1)
INLINE ulong next_wide(mrg31k3p* state) {
  const ulong high = mrg31k3p_next(state) - 1;
  return high * MRG31K3P_M1 + (mrg31k3p_next(state) - 1);
}

// A whole number below `bound`, without bias: the incomplete last cycle of remainders is rejected.
INLINE ulong next_below(mrg31k3p* state, ulong bound) {
  for (;;) {
    const ulong wide = next_wide(state);
    const ulong remainder = wide % bound;
    if (wide - remainder <= WIDE_RANGE - bound) return remainder;
  }
}

// A uniform number that is neither 0 nor 1, from two draws, so that it fills a double's digits.
INLINE real next_fine_uniform(mrg31k3p* state) {
  const real below_one = 1 - (sizeof(real) == 8 ? 0x1p-53f : 0x1p-24f) * (real)1;
  return min((real)(long)(next_wide(state) + 1) * AS_REAL(0x1.00000004p-62), below_one);
}
