// The narrow loop for any device, with a work-item for each row of a cell. It is no faster than the
// wide types, but lets everything around the tensor cores be tested without them.
//
// Launch   Groups of 16, eight for each cell of each unit.

#define GROUP 16

INLINE SUM chunk_product(__global const char* a, __global const char* b) {
#if HALF
  const float8 terms =
      vload_half8(0, (__global const half*)a) * vload_half8(0, (__global const half*)b);
#else
  const int16 all = convert_int16(vload16(0, a)) * convert_int16(vload16(0, b));
  const int8 terms = all.lo + all.hi;
#endif
  const Quad four = terms.lo + terms.hi;
  return four.x + four.y + four.z + four.w;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void tiles(JOB_PARAMETERS,
                                                                       NARROW_PARAMETERS) {
  const long item = first_group * GROUP + get_global_id(0);
  const Unit unit = find_unit(&narrow, cells, item / PANEL_ROWS / 2);
  const int side = item / PANEL_ROWS % 2, row = item % PANEL_ROWS;
  if (left_of(&unit, side) < 0) return;

  const Job job = READ_JOB;
  a = PANELS(a, unit, unit.i);
  b = PANELS(b, unit, left_of(&unit, side));
#ifdef STRANDED
  Strand strand = 0;
#endif
#pragma nounroll
  for (int number = 0; number < PANEL_ROWS / 4; ++number) {
    const int col = number / 16 * 64 + number % 4 * 16 + number / 4 % 4 * 2;
    SUM sums[4] = {0};
#pragma nounroll
    for (int chunk = 0; chunk < narrow.steps * LINE_CHUNKS; ++chunk) {
      const int step = chunk / LINE_CHUNKS, along = chunk % LINE_CHUNKS;
      UNROLL for (int e = 0; e < 4; ++e) {
        sums[e] += chunk_product(a + 16 * chunk_at(0, row, step, along),
                                 b + 16 * chunk_at(0, col + QUAD_COLUMN(e), step, along));
      }
    }
    const Quad quad = (Quad)(sums[0], sums[1], sums[2], sums[3]);
#ifdef SCREENED
    if (!screen(&job, &unit, side, row, quad)) continue;
#endif
#ifdef STRANDED
    strand = (Strand)(strand.s4567, strand.hi, quad);
    if (number % 4 == 3) take_strand(&job, &unit, side, row, col - 48, strand);
#else
    take(&job, &unit, side, row, col, quad);
#endif
  }
}
