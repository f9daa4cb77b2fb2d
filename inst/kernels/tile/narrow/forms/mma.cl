// The narrow loop on compute capability 8.0 and later: mma.sync, ldmatrix and cp.async, through
// inline PTX. Three stages take 96 KiB of local memory, which GeForce cards allow.
//
// The pipeline is that of tile/forms/mma.cl. Each of four warps keeps 64 by 64 sums.
//
// Launch   Groups of 128, one for each cell of each unit.

#define GROUP 128
#define STAGE_BYTES (2 * PANEL_BYTES)
#define QUAD_SIDE(block) side
#define QUAD_ROW(block) (top + (block) / 4 * 16 + lane / 4)
#define QUAD_COL(block) (left + (block) % 4 * 16 + lane % 4 * 2)

#if HALF
#define SHAPE "m16n8k16.row.col.f32.f16.f16.f32"
#else
#define SHAPE "m16n8k32.row.col.s32.s8.s8.s32"
#endif

INLINE void copy_panel(uint to, __global const char* from) {
  UNROLL for (int at = 0; at < PANEL_BYTES; at += 16 * GROUP) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + at), "l"(from + at)
                 : "memory");
  }
}

#define FETCH_STAGE(stage)                                                    \
  if (unfetched-- > 0) {                                                      \
    copy_panel(stages + (stage)*STAGE_BYTES + 16 * id, next_a);               \
    copy_panel(stages + (stage)*STAGE_BYTES + PANEL_BYTES + 16 * id, next_b); \
    next_a += PANEL_BYTES;                                                    \
    next_b += PANEL_BYTES;                                                    \
  }                                                                           \
  asm volatile("cp.async.commit_group;")

#define AWAIT_STAGE                                                     \
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

// Four blocks of 16 rows of each operand, by 32 bytes.
typedef struct {
  uint a[4][4], b[4][4];
} Fragments;

INLINE void load_block(uint* into, uint at) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(into[0]), "=r"(into[1]), "=r"(into[2]), "=r"(into[3])
               : "r"(at));
}

// `a` and `b` are the lines whose addresses this lane supplies.
INLINE void load_fragments(Fragments* into, uint a, uint b, int part, int lane) {
  UNROLL for (int block = 0; block < 4; ++block) {
    const uint down = block * 16 * LINE_BYTES;
    load_block(into->a[block], a + down + 16 * ((2 * part + lane / 16) ^ lane % 8));
    load_block(into->b[block], b + down + 16 * ((2 * part + lane / 8 % 2) ^ lane % 8));
  }
}

INLINE void multiply_add(SUM* c, const uint* a, const uint* b) {
  asm volatile("mma.sync.aligned." SHAPE " {%0,%1,%2,%3},{%4,%5,%6,%7},{%8,%9},{%0,%1,%2,%3};"
               : SUM_REGISTER(c[0]), SUM_REGISTER(c[1]), SUM_REGISTER(c[2]), SUM_REGISTER(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       NARROW_PARAMETERS) {
  __local char memory[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  const uint stages = (uint)(size_t)memory;
  const uint group = first_group + get_group_id(0);
  const Unit unit = find_unit(&narrow, cells, group / 2);
  const int side = group % 2;
  if (left_of(&unit, side) < 0) return;

  const int id = get_local_id(0), lane = id % 32;
  const int top = id / 32 % 2 * 64, left = id / 64 * 64;
  const uint my_a = stages + (top + lane % 16) * LINE_BYTES;
  const uint my_b = stages + PANEL_BYTES + (left + lane / 16 * 8 + lane % 8) * LINE_BYTES;
  __global const char* next_a = PANELS(a, unit, unit.i) + 16 * id;
  __global const char* next_b = PANELS(b, unit, left_of(&unit, side)) + 16 * id;

  int unfetched = narrow.steps;
#pragma nounroll
  for (int stage = 0; stage < STAGES - 1; ++stage) {
    FETCH_STAGE(stage);
  }
  AWAIT_STAGE;
  Fragments fragments[2];
  load_fragments(fragments, my_a, my_b, 0, lane);

  SUM sums[128] = {0};
  int stage = 0;
  int free_stage = STAGES - 1;
#pragma nounroll
  for (int step = narrow.steps; step > 0; --step) {
    UNROLL for (int part = 0; part < 4; ++part) {
      if (part == 3) {
        AWAIT_STAGE;
        free_stage = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
      }
      load_fragments(fragments + (part + 1) % 2, my_a + stage * STAGE_BYTES,
                     my_b + stage * STAGE_BYTES, (part + 1) % 4, lane);
      if (part == 0) {
        FETCH_STAGE(free_stage);
      }
      UNROLL for (int r = 0; r < 4; ++r) UNROLL for (int c = 0; c < 8; ++c) {
        multiply_add(sums + 32 * r + 4 * c, fragments[part % 2].a[r],
                     fragments[part % 2].b[c / 2] + c % 2 * 2);
      }
    }
  }

  const Job job = READ_JOB;
#ifdef SCREENED
  TAKE_SCREENED(sums)
#elif defined(STRANDED)
  TAKE_STRANDS(sums);
#else
  TAKE_ALL(sums);
#endif
}
