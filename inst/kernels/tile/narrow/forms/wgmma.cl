// The narrow loop on compute capability 9.0: wgmma, fed by bulk copies, through inline PTX.
//
// It is warp-specialised. One producer thread copies panels into a ring of STAGES, and two
// warpgroups multiply 64 rows by both cells each. Barriers in local memory (mbarrier) say when a
// stage is full and when it is empty. The producer runs ahead into the next unit, so the epilogue
// hides the wait for its first panels. If a unit's steps fit the ring, it is cut to a multiple of
// them. A stage then always holds the same step, and keeps its panel of A while that is the same.
//
// Launch   Groups of 288, each with `repeat` units.

// The compiler refuses these instructions, so they pass it as comments: see
// ProgramSpec::for_sm_90a().
#define SM_90A "//sm_90a "

#define CONSUMER_WARPS 8
#define STAGE_BYTES (3 * PANEL_BYTES)
#define QUAD_SIDE(block) ((block) / 8)
#define QUAD_ROW(block) (16 * warp + lane / 4)
#define QUAD_COL(block) ((block) % 8 * 16 + lane % 4 * 2)

#if HALF
#define SHAPE "m64n256k16.f32.f16.f16"
#define SIGNS_AND_TRANSPOSES ", 1, 1, 0, 0"
#else
#define SHAPE "m64n256k32.s32.s8.s8"
#define SIGNS_AND_TRANSPOSES ""
#endif
#define SUM_NAMES                                                                \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"                       \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"             \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"             \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,"             \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"             \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,"             \
  "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_4(n)                                                              \
  SUM_REGISTER(sums[n]), SUM_REGISTER(sums[n + 1]), SUM_REGISTER(sums[n + 2]), \
      SUM_REGISTER(sums[n + 3])
#define SUMS_16(n) SUMS_4(n), SUMS_4(n + 4), SUMS_4(n + 8), SUMS_4(n + 12)
#define SUMS_64(n) SUMS_16(n), SUMS_16(n + 16), SUMS_16(n + 32), SUMS_16(n + 48)
#define SUMS SUMS_64(0), SUMS_64(64)

// A place in the ring. The parity changes with each lap.
typedef struct {
  uint stage, parity, length;
} Ring;

INLINE void advance(Ring* ring) {
  if (++ring->stage == ring->length) {
    ring->stage = 0;
    ring->parity ^= 1;
  }
}

INLINE void await(uint barrier_at, uint parity) {
  uint done;
  do {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
        " selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(barrier_at), "r"(parity)
        : "memory");
  } while (!done);
}

INLINE void arrive(uint barrier_at) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier_at) : "memory");
}

INLINE void copy_panel(uint to, __global const char* from, uint barrier_at) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(to),
      "l"(from), "n"(PANEL_BYTES), "r"(barrier_at)
      : "memory");
}

// The matrix descriptor: the address, 1,024 bytes between eights of rows, the 128-byte swizzle.
INLINE ulong describe(uint at) { return (at & 0x3FFFF) >> 4 | 1ul << 16 | 64ul << 32 | 1ul << 62; }

// Starts on so many parts of the next stage, and frees the one before. A unit's first instruction
// overwrites the sums.
#define RUN_STEP(parts)                                                                            \
  await(full + 8 * ring.stage, ring.parity);                                                       \
  const uint at = stages + ring.stage * STAGE_BYTES;                                               \
  const ulong rows = describe(at + warp / 4 * 64 * LINE_BYTES), cols = describe(at + PANEL_BYTES); \
  asm volatile(SM_90A "wgmma.fence.sync.aligned;" ::: "memory");                                   \
  UNROLL for (int part = 0; part < (parts); ++part) {                                              \
    asm volatile(SM_90A                                                                            \
                 "{ .reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned." SHAPE     \
                 " {" SUM_NAMES "}, %128, %129, p" SIGNS_AND_TRANSPOSES "; }"                      \
                 : SUMS                                                                            \
                 : "l"(rows + 2 * part), "l"(cols + 2 * part), "r"(part > 0 ? 1 : step));          \
  }                                                                                                \
  asm volatile(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory");                            \
  asm volatile(SM_90A "wgmma.wait_group.sync.aligned 1;" ::: "memory");                            \
  if (step > 0 && lane == 0) arrive(empty + 8 * last);                                             \
  last = ring.stage;                                                                               \
  advance(&ring);

#define RUN_LAST_STEP(parts)                                                  \
  {                                                                           \
    RUN_STEP(parts)                                                           \
    asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" : SUMS::"memory"); \
  }

__kernel __attribute__((reqd_work_group_size(32 * CONSUMER_WARPS + 32, 1, 1))) void tiles(
    JOB_PARAMETERS, NARROW_PARAMETERS) {
  __local char memory[STAGES * (STAGE_BYTES + 16) + 1024] __attribute__((aligned(16)));
  const uint stages = ((uint)(size_t)memory + 1023) & ~1023u;
  const uint full = stages + STAGES * STAGE_BYTES, empty = full + 8 * STAGES;
  const int lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
  if (get_local_id(0) == 0) {
    for (uint at = 0; at < 8 * STAGES; at += 8) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(full + at) : "memory");
      asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(empty + at), "n"(CONSUMER_WARPS)
                   : "memory");
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint group = first_group + get_group_id(0), stride = narrow.stride;
  const uint first = group / stride * stride * (uint)narrow.repeat + group % stride;
  const uint end = min((uint)narrow.units, first + stride * (uint)narrow.repeat);
  const int steps = narrow.steps;
  Ring ring = {0, 0, steps <= STAGES ? STAGES / steps * steps : STAGES};

  if (warp == CONSUMER_WARPS) {
    if (lane > 0) return;
    __global const char* last_a = 0;
    int steps_alike = 0;  // Those since A's rows changed.
    for (uint number = first; number < end; number += stride) {
      const Unit unit = find_unit(&narrow, cells, number);
      __global const char* from[] = {PANELS(a, unit, unit.i), PANELS(b, unit, unit.j),
                                     PANELS(b, unit, unit.second_j < 0 ? unit.j : unit.second_j)};
      if (from[0] != last_a) steps_alike = 0;
      last_a = from[0];
#pragma nounroll
      for (int step = 0; step < steps; ++step, advance(&ring)) {
        const bool keeps_a = steps <= STAGES && steps_alike++ >= ring.length;
        await(empty + 8 * ring.stage, ring.parity ^ 1);
        const uint filled = full + 8 * ring.stage;
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(filled),
                     "r"(STAGE_BYTES - keeps_a * PANEL_BYTES)
                     : "memory");
        UNROLL for (int panel = 0; panel < 3; ++panel) {
          if (panel == 0 && keeps_a) continue;
          copy_panel(stages + ring.stage * STAGE_BYTES + panel * PANEL_BYTES,
                     from[panel] + (long)step * PANEL_BYTES, filled);
        }
      }
    }
    return;
  }

  const Job job = READ_JOB;
  SUM sums[128] = {0};
#pragma nounroll
  for (uint number = first; number < end; number += stride) {
    const Unit unit = find_unit(&narrow, cells, number);
    uint last = 0;
    int step = 0;
#pragma nounroll
    for (; step < steps - 1; ++step) {
      RUN_STEP(4)
    }
    // The assembler serialises instructions that lie under separate conditions.
    switch (narrow.last_parts) {
      case 1:
        RUN_LAST_STEP(1) break;
      case 2:
        RUN_LAST_STEP(2) break;
      case 3:
        RUN_LAST_STEP(3) break;
      default:
        RUN_LAST_STEP(4)
    }
    if (lane == 0) arrive(empty + 8 * last);
#ifdef SCREENED
    TAKE_SCREENED(sums)
#elif defined(STRANDED)
    TAKE_STRANDS(sums);
#else
    TAKE_ALL(sums);
#endif
  }
}
