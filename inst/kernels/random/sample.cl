// The steps of sampling; src/random/sample.cpp puts them together. Positions count from 1.
//
// Layout   All vectors are contiguous.
// Launch   As in substreams.cl, or with `begin` and `end` a work-item for each k between them.
// Options  OUT: the type of positions.  KEY: that of the values that have been sorted.

#define FOR_EACH_SUBSTREAM(walk) \
  for (Walk walk = BEGIN_WALK(); walk.k < walk.end; walk_on(&walk, step, true))

__kernel void draw_positions(__global OUT* restrict out, long population, WALK_ARGUMENTS) {
  FOR_EACH_SUBSTREAM(walk) {
    mrg31k3p state = walk.start;
    out[walk.k] = (long)next_below(&state, population) + 1;
  }
}

// Running sums of the weights times 2^exponent, as whole numbers, which makes them exact. The first
// launch has no `sums` and puts each chunk's total in `starts`. The second finds there the sum of
// the earlier chunks.
__kernel void accumulate(__global const real* restrict weights, long offset, long length,
                         long exponent, long chunk_length, __global long* restrict starts,
                         __global long* restrict sums, long begin, long end) {
  const long chunk = begin + get_global_id(0);
  if (chunk >= end) return;
  long sum = sums ? starts[chunk] : 0;
  for (long k = chunk * chunk_length; k < min(length, (chunk + 1) * chunk_length); ++k) {
    sum += (long)rint(ldexp(weights[offset + k], (int)exponent));
    if (sums) sums[k] = sum;
  }
  if (!sums) starts[chunk] = sum;
}

// Inversion, by binary search for the first running sum above a uniform number.
__kernel void draw_weighted(__global OUT* restrict out, __global const long* restrict sums,
                            long population, WALK_ARGUMENTS) {
  FOR_EACH_SUBSTREAM(walk) {
    mrg31k3p state = walk.start;
    const long target = next_below(&state, sums[population - 1]);
    long first = 0;
    for (long left = population; left > 1; left -= left / 2) {
      first += sums[first + left / 2 - 1] <= target ? left / 2 : 0;
    }
    out[walk.k] = first + 1;
  }
}

// The logs of exponential times whose rates are the weights. Their order is that of successive
// draws without replacement (Efraimidis and Spirakis, 2006). A weight of 0 gives Inf.
__kernel void draw_times(__global real* restrict out, __global const real* restrict weights,
                         long offset, WALK_ARGUMENTS) {
  FOR_EACH_SUBSTREAM(walk) {
    mrg31k3p state = walk.start;
    out[walk.k] = log(-log1p(-next_fine_uniform(&state))) - log(weights[offset + walk.k]);
  }
}

// A stable sort leaves equal keys in their first order, which would be a bias. So the work-item at
// the head of each run of them shuffles it (Fisher-Yates).
__kernel void shuffle_ties(__global const KEY* restrict keys, __global int* restrict positions,
                           long length, WALK_ARGUMENTS) {
  FOR_EACH_SUBSTREAM(walk) {
    const long head = walk.k;
    if (head > 0 && keys[head - 1] == keys[head]) continue;
    mrg31k3p state = walk.start;
    for (long k = head + 1; k < length && keys[k] == keys[head]; ++k) {
      const long other = head + next_below(&state, k - head + 1);
      const int moved = positions[k];
      positions[k] = positions[other];
      positions[other] = moved;
    }
  }
}

// Flags the first occurrence of each value, given the sorted values and where they were.
__kernel void flag_first(__global const KEY* restrict keys, __global const int* restrict positions,
                         __global logical* restrict flags, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k < end) flags[positions[k] - 1] = k == 0 || keys[k - 1] != keys[k];
}
