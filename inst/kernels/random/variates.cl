// Random numbers of any law in laws/, each from its own substream.
//
// A law NAME defines:
//   NAME_plan     what follows from the parameters alone
//   NAME_prepare  makes the plan and returns true, or else sets the value, which is then not
//   random.
//                 That is NaN for invalid parameters.
//   NAME_attempt  one round of rejection, which returns whether it has set the value
//
// Layout   `out` is contiguous. The rest is as in substreams.cl, as is the launch.
// Options  LAW: the name.  OUT: the element type.  COUNTS: whether an invalid value is NA, not NaN.
// Edges    `findings` gets the bit INVALID, or OVERFLOWED for a count that no integer can hold.

__kernel void variates(__global OUT* restrict out, __global uint* findings,
                       DECLARE_PARAMETER(first), DECLARE_PARAMETER(second),
                       DECLARE_PARAMETER(third), WALK_ARGUMENTS) {
  Walk walk = BEGIN_WALK();
  mrg31k3p state = walk.start;
  CAT(LAW, _plan) plan;
  real value = 0;
  bool is_random = false;
  bool needs_plan = true;
  uint found = 0;
  while (walk.k < walk.end) {
    if (needs_plan) {
      is_random =
          CAT(LAW, _prepare)(&plan, PARAMETER_AT(first, walk.k), PARAMETER_AT(second, walk.k),
                             PARAMETER_AT(third, walk.k), &value);
      needs_plan = first || second || third;
    }
    const bool done = !is_random || CAT(LAW, _attempt)(&plan, &state, &value);
    if (done) {
      const bool overflows = !IS_REAL(OUT) && value >= 0x1p31f;
      const bool invalid = value != value;
      found |= (invalid ? INVALID : 0) | (overflows ? OVERFLOWED : 0);
      out[walk.k] = overflows || (invalid && COUNTS) ? NA(OUT) : (OUT)value;
    }
    walk_on(&walk, step, done);
    state = select_state(done, walk.start, state);
  }
  if (found != 0) atomic_or(findings, found);
}
