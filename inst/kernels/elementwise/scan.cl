// The inclusive scan (prefix sum) of each line, with a reduction from reductions/.
//
// A line is cut into tiles, and `fan` tiles make a section. What precedes a tile is merged from the
// totals of the earlier tiles in its section and of the earlier sections, always in the same order,
// so results are repeatable. Either three launches find the totals and then scan
// (reduce-then-scan), or in a single one each tile waits for the totals that it needs (decoupled
// look-back, after Merrill and Garland), which reads the elements only once.
//
// Layout   Lines of `length` follow each other. A line has `slots` totals: first its tiles', then
//          its sections'. Each has a flag in `ready`, after one counter for all.
// Options  X, OUT: the element types. RUN: the consecutive elements of a work-item.
//          LOOK_BACK: whether groups can wait for each other, which needs PTX.

#define TILE (GROUP * RUN)
#define PADDED(k) ((k) + (uint)(k) / RUN)  // Keeps the runs in different banks.
// Where element k * GROUP + id lies, with a constant offset for each k if that can be.
#define IN_ROUND(k, id) \
  (GROUP % RUN == 0 ? (k)*PADDED(GROUP) + PADDED(id) : PADDED((k)*GROUP + (id)))
#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define STATE_WORDS ((int)(sizeof(State) / sizeof(ulong)))

typedef union {
  State state;
  ulong words[STATE_WORDS];
} Total;

INLINE void publish(State state, __global volatile Total* totals, __global volatile int* ready,
                    long slot) {
  const Total total = {state};
  UNROLL for (int w = 0; w < STATE_WORDS; ++w) totals[slot].words[w] = total.words[w];
#if LOOK_BACK
  __asm__ volatile("st.release.gpu.global.s32 [%0], 1;" ::"l"(ready + 1 + slot) : "memory");
#endif
}

// After some seconds the launch fails, rather than hang.
INLINE State await(__global volatile Total* totals, __global volatile int* ready, long slot) {
#if LOOK_BACK
  for (int tries = 0, flag = 0; !flag; ++tries) {
    if (tries == 1 << 25) __asm__ volatile("trap;");
    __asm__ volatile("ld.acquire.gpu.global.s32 %0, [%1];"
                     : "=r"(flag)
                     : "l"(ready + 1 + slot)
                     : "memory");
  }
#endif
  Total total;
  UNROLL for (int w = 0; w < STATE_WORDS; ++w) total.words[w] = totals[slot].words[w];
  return total.state;
}

// Merges by a tree, for every work-item, the totals of some tiles and of some sections.
INLINE State merge_totals(__global volatile Total* totals, __global volatile int* ready,
                          long first_tile, int tiles, long first_section, int sections,
                          __local State* shared) {
  const int id = get_local_id(0);
  const int count = tiles + sections;
  State state = start();
  for (int k = id; k < count; k += GROUP) {
    merge(&state, await(totals, ready, k < tiles ? first_tile + k : first_section + k - tiles));
  }
  shared[id] = state;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int gap = GROUP / 2; gap > 0; gap /= 2) {
    if (id < gap && id + gap < count) {
      merge(&state, shared[id + gap]);
      shared[id] = state;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  state = shared[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return state;
}

// Leaves in `shared` each work-item's state merged with those before it.
INLINE void scan_group(State state, __local State* shared) {
  const int id = get_local_id(0);
  shared[id] = state;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int gap = 1; gap < GROUP; gap *= 2) {
    if (id >= gap) merge(&state, shared[id - gap]);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[id] = state;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// A reduction may say when its branches are not needed: see reductions/sum.cl.
#ifndef IS_ORDINARY
#define IS_ORDINARY(state, value) false
#define MARK_ORDINARY(state)
#endif

// Runs `statement` for the k-th `value` of a work-item's run. Loads go in batches, and an ordinary
// batch has a copy of the code from which the compiler can drop all branches.
#define BATCH (GROUP > 1 ? 8 : 1)
#define FOR_BATCH(condition, statement)    \
  UNROLL for (int b = 0; b < BATCH; ++b) { \
    const int k = at + b;                  \
    const X value = batch[b];              \
    if (!(condition)) break;               \
    statement;                             \
  }
#define FOR_OWN(statement)                                                           \
  for (int at = 0; at < own_count; at += BATCH) {                                    \
    X batch[BATCH];                                                                  \
    UNROLL for (int b = 0; b < BATCH; ++b) batch[b] = OWN(at + b);                   \
    bool ordinary = at + BATCH <= own_count;                                         \
    UNROLL for (int b = 0; b < BATCH; ++b) ordinary &= IS_ORDINARY(state, batch[b]); \
    if (ordinary) {                                                                  \
      MARK_ORDINARY(state);                                                          \
      FOR_BATCH(true, statement)                                                     \
    } else {                                                                         \
      FOR_BATCH(k < own_count, statement)                                            \
    }                                                                                \
  }

// Without `out` it only finds the tiles' totals. A line that arrives in blocks has `carried` from
// the last one, and leaves `carry` for the next.
//
// Launch   1-D, a group for each tile.
__kernel IN_GROUPS void scan_tiles(__global const X* restrict x, long offset, long length,
                                   long first_index, long tiles, uint fan, long slots,
                                   __global volatile Total* totals, __global volatile int* ready,
                                   __global const State* carried, __global State* carry,
                                   __global OUT* restrict out, long out_offset) {
  __local union {
    X x;
    OUT out;
  } elements[PADDED(TILE)];
  __local State shared[GROUP];
  const int id = get_local_id(0);
#if LOOK_BACK
  // Tiles are dealt out as groups start, so that none waits for one that is not running.
  __local uint dealt;
  if (id == 0) dealt = ready ? atomic_inc(ready) : get_group_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint number = dealt;
#else
  const uint number = get_group_id(0);
#endif
  const long line = number / (uint)tiles;
  const int tile = number % (uint)tiles;
  const long first = (long)tile * TILE;
  const int count = min(length - first, (long)TILE);
  const int own_count = clamp(count - id * RUN, 0, RUN);
  const long own_index = first_index + first + id * RUN;

  x += offset + line * length + first;
#if GROUP > 1
  X loaded[RUN];
  x += id;
  UNROLL for (int k = 0; k < RUN; ++k) loaded[k] = k * GROUP < count - id ? x[k * GROUP] : 0;
  UNROLL for (int k = 0; k < RUN; ++k) elements[IN_ROUND(k, id)].x = loaded[k];
  barrier(CLK_LOCAL_MEM_FENCE);
#define OWN(k) elements[PADDED(id * RUN) + (k)].x
#define OWN_RESULT(k) elements[PADDED(id * RUN) + (k)].out
#else
#define OWN(k) x[k]
#define OWN_RESULT(k) out[out_offset + (k)]
#endif

  State state = start();
  if (GROUP > 1 || !out) {
    FOR_OWN(add(&state, value, 0, own_index + k, false))
  }
  scan_group(state, shared);
  State total = shared[GROUP - 1];
  state = id > 0 ? shared[id - 1] : start();
  const bool announces = id == 0 && tile + 1 < tiles && (LOOK_BACK || !out);
  if (announces) publish(total, totals, ready, line * slots + tile);
  barrier(CLK_LOCAL_MEM_FENCE);

  const int section = tile / fan;
  const long first_tile = line * slots + section * fan;
  const long first_section = line * slots + tiles;
#if LOOK_BACK
  if (tile % fan == fan - 1) {
    merge(&total, merge_totals(totals, ready, first_tile, fan - 1, 0, 0, shared));
    if (announces) publish(total, totals, ready, first_section + section);
  }
#endif
  merge(&state, merge_totals(totals, ready, first_tile, out ? tile % fan : 0, first_section,
                             out ? section : 0, shared));
  if (carried) merge(&state, *carried);

  out_offset += line * length + first;
  if (out) {
    FOR_OWN({
      add(&state, value, 0, own_index + k, false);
      OWN_RESULT(k) = finish(state);
    })
    if (carry && tile + 1 == tiles && id == GROUP - 1) *carry = state;
  }
#if GROUP > 1
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL for (int k = 0; k < RUN; ++k) {
    if (out && k * GROUP < count - id)
      (out + out_offset + id)[k * GROUP] = elements[IN_ROUND(k, id)].out;
  }
#endif
}

#if !LOOK_BACK
// Launch   1-D, a group for each of the `sections` of each line that precede its last tile.
__kernel IN_GROUPS void total_sections(long tiles, uint fan, long slots, long sections,
                                       __global volatile Total* totals) {
  __local State shared[GROUP];
  const long line_slots = get_group_id(0) / sections * slots;
  const long section = get_group_id(0) % sections;
  const State total = merge_totals(totals, 0, line_slots + section * fan, fan, 0, 0, shared);
  if (get_local_id(0) == 0) publish(total, totals, 0, line_slots + tiles + section);
}
#endif

// For lines that would fill little of a tile.
//
// Launch   1-D, a work-item for each line in [begin, end).
__kernel void scan_lines(__global const X* restrict x, long offset, long length,
                         __global OUT* restrict out, long out_offset, long begin, long end) {
  const long line = begin + get_global_id(0);
  if (line >= end) return;
  State state = start();
  for (long k = line * length; k < (line + 1) * length; ++k) {
    add(&state, x[offset + k], 0, k, false);
    out[out_offset + k] = finish(state);
  }
}
