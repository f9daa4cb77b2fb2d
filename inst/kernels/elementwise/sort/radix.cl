// A stable radix sort of each line, least significant digit first. A pass counts the digits of each
// chunk, takes the prefix sum of those counts (scan.cl), and scatters the chunks.
//
// Layout   Lines of `length` follow each other, and each is cut into `chunks` of `chunk_length`.
//          The count of digit d in chunk c of line l is at (l * RADIX + d) * chunks + c.
//          An element may carry a tag. Null `tags` stand for the positions in the line, from 1.
// Launch   1-D, a group for each chunk, unless stated.
// Options  GROUP: 1, or else RADIX. ITEMS: the elements of a tile for each work-item.
//          TAGGED: whether a tile's tags are moved.
//          WARP_VOTES: whether 32 work-items can vote and wait for each other, which needs PTX.

#define MOVE_PARAMETERS                                                               \
  __global const WORD *restrict x, long x_offset, __global const uint *restrict tags, \
      long tags_offset, __global WORD *restrict out, long out_offset,                 \
      __global uint *restrict out_tags, long out_tags_offset, long length, KEY_PARAMETERS
#define TAG(line_start, i) (tags ? tags[tags_offset + (line_start) + (i)] : (i) + 1)

// As KeyRange in src/elementwise/radix_sort.cpp.
typedef struct {
  ulong least, greatest, least_magnitude, bits, has_missing;
} KeyRange;

// The range of the plain keys in each chunk of one line, the least magnitude of a real other than
// zero, and the bits that any key has set.
__kernel IN_GROUPS void survey(__global const WORD* restrict x, long offset, long length,
                               long chunk_length, __global KeyRange* restrict ranges) {
  __local KeyRange shared[GROUP];
  const int id = get_local_id(0);
  const long first = get_group_id(0) * chunk_length;
  const uint count = min(chunk_length, length - first);
  WORD below_keys = ~(WORD)1, greatest = 0, below_magnitudes = SIGN, set = 0;
  bool has_missing = false;
  x += offset + first;
  FOR_ELEMENTS(x, count, {
    const WORD key = PLAIN_KEY(bits);  // 0 if it is missing, which wraps round below.
    has_missing |= key == 0;
    below_keys = min(below_keys, key - 1);
    greatest = max(greatest, key);
    below_magnitudes = min(below_magnitudes, (bits & ~SIGN) - 1);
    set |= key;
  })
  KeyRange range = {below_keys + 1, greatest, below_magnitudes + 1, set, has_missing};
  for (int gap = GROUP / 2; gap > 0; gap /= 2) {
    shared[id] = range;
    barrier(CLK_LOCAL_MEM_FENCE);
    const KeyRange other = shared[id ^ gap];
    range.least = min(range.least, other.least);
    range.greatest = max(range.greatest, other.greatest);
    range.least_magnitude = min(range.least_magnitude, other.least_magnitude);
    range.bits |= other.bits;
    range.has_missing |= other.has_missing;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (id == 0) ranges[get_group_id(0)] = range;
}

__kernel IN_GROUPS void count_digits(__global const WORD* restrict x, long offset, long length,
                                     KEY_PARAMETERS, long shift, long chunks, long chunk_length,
                                     __global uint* restrict counts) {
  __local uint histogram[RADIX];
  const long line = (uint)get_group_id(0) / (uint)chunks;
  const long chunk = (uint)get_group_id(0) % (uint)chunks;
  const uint count = min(chunk_length, length - chunk * chunk_length);
  x += offset + line * length + chunk * chunk_length;
  for (int d = get_local_id(0); d < RADIX; d += GROUP) histogram[d] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_ELEMENTS(x, count, count_one(histogram + DIGIT(bits)))
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int d = get_local_id(0); d < RADIX; d += GROUP) {
    counts[(line * RADIX + d) * chunks + chunk] = histogram[d];
  }
}

// Where in its line a chunk's first element with this digit goes. `ends` are the summed counts.
INLINE uint first_place(__global const uint* ends, long line, long chunks, long chunk, int digit) {
  return digit == 0 && chunk == 0 ? 0 : ends[(line * RADIX + digit) * chunks + chunk - 1];
}

#if GROUP == 1

__kernel IN_GROUPS void scatter(MOVE_PARAMETERS, long shift, long chunks, long chunk_length,
                                __global const uint* restrict ends) {
  const long line = get_group_id(0) / chunks;
  const long chunk = get_group_id(0) % chunks;
  const long start = line * length;
  uint next[RADIX];
  for (int d = 0; d < RADIX; ++d) next[d] = first_place(ends, line, chunks, chunk, d);
  for (uint i = chunk * chunk_length; i < min(length, (chunk + 1) * chunk_length); ++i) {
    const WORD bits = x[x_offset + start + i];
    const uint place = next[DIGIT(bits)]++;
    out[out_offset + start + place] = bits;
    if (out_tags) out_tags[out_tags_offset + start + place] = TAG(start, i);
  }
}

#else

#define TEAM 32
#define TEAMS (GROUP / TEAM)
#define TILE (GROUP * ITEMS)

#if WARP_VOTES

INLINE void wait_for_team(void) { __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// A vote on each bit, which is faster than the instruction `match`.
INLINE uint members_with(uint digit, __local uint* masks) {
  uint members = ~0u;
  UNROLL for (int bit = 0; bit < DIGIT_BITS; ++bit) {
    uint agreeing;
    __asm__ volatile(
        "{.reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
        "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0;}"
        : "=r"(agreeing)
        : "r"(digit), "r"(1u << bit));
    members &= agreeing;
  }
  return members;
}

#else

INLINE void wait_for_team(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// The caller clears the mask again.
INLINE uint members_with(uint digit, __local uint* masks) {
  atomic_or(masks + digit, 1u << get_local_id(0) % TEAM);
  wait_for_team();
  return masks[digit];
}

#endif

// How many of the team's elements so far have this digit. Each member brings one, and they count in
// the order of the members.
INLINE uint rank_in_team(uint digit, __local uint* counts, __local uint* masks) {
  const uint peers = members_with(digit, masks);
  const uint before = counts[digit];
  wait_for_team();
  const uint earlier = popcount(peers & ((1u << get_local_id(0) % TEAM) - 1));
  if (earlier == 0) {
    counts[digit] = before + popcount(peers);
    if (!WARP_VOTES) masks[digit] = 0;
  }
  wait_for_team();
  return before + earlier;
}

// The sum over the work-items before this one. `shared` has two places for each.
INLINE uint sum_before(uint own, __local uint* shared) {
  const int id = get_local_id(0);
  uint sum = own;
  UNROLL for (int step = 0; step < DIGIT_BITS / 2; ++step) {
    __local uint* sums = shared + step % 2 * GROUP;
    sums[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 1; k < 4; ++k) sum += id >= k << 2 * step ? sums[id - (k << 2 * step)] : 0;
  }
  return sum - own;
}

// A chunk is one tile, which is sorted by its digits in local memory, so that neighbours write to
// adjacent places. A team ranks consecutive elements. Work-item d works out the places for digit d.
// A short tile is filled up with the last digit, which therefore stays at its end.
__kernel IN_GROUPS void scatter(MOVE_PARAMETERS, long shift, long chunks, long chunk_length,
                                __global const uint* restrict ends) {
  __local union {
    uint masks[TEAMS * RADIX];
    WORD elements[TILE];
    uint tags[TILE];
  } tile;
  __local uchar digits[TILE];
  __local uint counts[TEAMS * RADIX];
  __local uint sums[2 * GROUP];
  __local uint moves[RADIX];  // From a place in the tile to one in the line.
  const uint id = get_local_id(0);
  const uint team = id / TEAM * RADIX;
  const uint own_first = id / TEAM * TEAM * ITEMS + id % TEAM;
  const long line = (uint)get_group_id(0) / (uint)chunks;
  const long chunk = (uint)get_group_id(0) % (uint)chunks;
  const long start = line * length;
  const uint next = first_place(ends, line, chunks, chunk, id);
  const uint first = chunk * TILE;
  out += out_offset + start;

  const uint count = min((uint)length - first, (uint)TILE);
  __global const WORD* own = x + x_offset + start + first + own_first;
  WORD elements[ITEMS];
  UNROLL for (int k = 0; k < ITEMS; ++k) {
    elements[k] = own_first + k * TEAM < count ? own[k * TEAM] : 0;
  }
  uint places[ITEMS];  // At first the digit, and then the rank in the team above it.
  UNROLL for (int k = 0; k < ITEMS; ++k) {
    places[k] = DIGIT(elements[k]) | (own_first + k * TEAM < count ? 0 : RADIX - 1);
  }
  UNROLL for (int t = 0; t < TEAMS; ++t) counts[t * RADIX + id] = tile.masks[t * RADIX + id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL for (int k = 0; k < ITEMS; ++k) {
    places[k] += rank_in_team(places[k], counts + team, tile.masks + team) * RADIX;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint in_teams[TEAMS];
  uint total = 0;
  UNROLL for (int t = 0; t < TEAMS; ++t) {
    in_teams[t] = total;
    total += counts[t * RADIX + id];
  }
  const uint before = sum_before(total, sums);
  UNROLL for (int t = 0; t < TEAMS; ++t) counts[t * RADIX + id] = before + in_teams[t];
  moves[id] = next - before;
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLL for (int k = 0; k < ITEMS; ++k) {
    const uint digit = places[k] % RADIX;
    places[k] = counts[team + digit] + places[k] / RADIX;
    digits[places[k]] = digit;
    tile.elements[places[k]] = elements[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint targets[ITEMS];
  UNROLL for (int k = 0; k < ITEMS; ++k) {
    targets[k] = moves[digits[k * GROUP + id]] + k * GROUP + id;
    const WORD bits = tile.elements[k * GROUP + id];
    if (k * GROUP + id < count) out[targets[k]] = bits;
  }

#if TAGGED
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int k = 0; k < ITEMS; ++k) {
    const uint i = own_first + k * TEAM;
    tile.tags[places[k]] = i < count ? TAG(start, first + i) : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int k = 0; k < ITEMS; ++k) {
    const uint tag = tile.tags[k * GROUP + id];
    if (k * GROUP + id < count) out_tags[out_tags_offset + start + targets[k]] = tag;
  }
#endif
}

#endif

// Completes the sort of lines that are in order by the bits `sorted_bits` of their keys. A run is
// the elements that agree in those. Each element moves past those of its run that belong on its
// other side (an enumeration sort). That is quadratic, so a run of more than `reach` must be in
// order already, as one of equal elements is. If not, `failed` is set, and `out` is of no use.
//
// Launch   1-D, a work-item for each element in [begin, end).
__kernel void sort_runs(MOVE_PARAMETERS, long sorted_bits, long reach,
                        __global int* restrict failed, long begin, long end) {
  if (begin + get_global_id(0) >= end) return;
  const uint at = begin + get_global_id(0);
  const int i = at % (uint)length;
  const long start = at - i;
  const int above = length - 1 - i;
  x += x_offset + at;
  const WORD bits = *x;
  const WORD key = KEY(bits);
#define IN_RUN(other) ((((other) ^ key) & (WORD)sorted_bits) == 0)

  const WORD left = KEY(x[i > 0 ? -1 : 0]);
  const WORD right = KEY(x[above > 0 ? 1 : 0]);
  const bool far = (IN_RUN(left) && i >= reach && IN_RUN(KEY(x[-reach]))) ||
                   (IN_RUN(right) && above >= reach && IN_RUN(KEY(x[reach])));
  int greater = left > key, smaller = right < key, back = 1, on = 1;
  if (!far && IN_RUN(left)) {
    for (; back < i; ++back) {
      const WORD other = KEY(x[-back - 1]);
      if (!IN_RUN(other)) break;
      greater += other > key;
    }
  }
  if (!far && IN_RUN(right)) {
    for (; on < above; ++on) {
      const WORD other = KEY(x[on + 1]);
      if (!IN_RUN(other)) break;
      smaller += other < key;
    }
  }
  if (greater > 0 && (far || back + on >= reach)) *failed = 1;
  const long place = at - greater + smaller;
  out[out_offset + place] = bits;
  if (out_tags) out_tags[out_tags_offset + place] = TAG(start, i);
}
