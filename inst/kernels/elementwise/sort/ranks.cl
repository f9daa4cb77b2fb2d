// Ranks, from sorted lines and the positions, from 1, that their elements came from.
//
// Launch   1-D, a work-item for each sorted element in [begin, end).
// Options  OUT: the type of the ranks.
// Edges    Missing values never tie. With `keeps_missing` their rank is NA.

// As Ties in src/elementwise/sort.h.
enum { AVERAGE, FIRST, LAST, MAX, MIN };

// How many elements next to *x, in the direction `step`, have its key. There are `most` in all.
// A galloping search, which is quick for few ties and for many.
INLINE uint count_ties(__global const WORD* x, long step, uint most) {
  const WORD key = PLAIN_KEY(*x);
  uint tied = 0, gap = 1;
  for (; gap <= most - tied && PLAIN_KEY(x[step * (tied + gap)]) == key; gap *= 2) {
    tied += gap;
  }
  while ((gap /= 2) > 0) {
    if (gap <= most - tied && PLAIN_KEY(x[step * (tied + gap)]) == key) tied += gap;
  }
  return tied;
}

__kernel void ranks(__global const WORD* restrict sorted, __global const uint* restrict order,
                    long length, long ties, int keeps_missing, __global OUT* restrict out,
                    long out_offset, long begin, long end) {
  if (begin + get_global_id(0) >= end) return;
  const uint at = begin + get_global_id(0);
  const uint i = at % (uint)length;
  const bool missing = lacks_value(sorted[at]);
  const bool alone = missing || ties == FIRST;
  const uint least = i + 1 - (alone ? 0 : count_ties(sorted + at, -1, i));
  const uint greatest = i + 1 + (alone ? 0 : count_ties(sorted + at, 1, length - 1 - i));
  OUT rank = ties == LAST ? least + greatest - (i + 1) : ties == MAX ? greatest : least;
#if IS_REAL(OUT)
  if (ties == AVERAGE) rank = (OUT)(least + greatest) * (OUT)0.5f;
#endif
  out[out_offset + (at - i) + order[at] - 1] = missing && keeps_missing ? NA(OUT) : rank;
}
