// The job of the narrow loop that stores its sums, for residues/rebuild.cl: as they are, or modulo
// their plane's modulus.
//
// Layout   A plane has `capacity` pairs of cells. A cell has 8 blocks of 16 columns, each with four
//          words for each of 128 rows, so a warp writes whole lines. A word holds a quad's four
//          residues, plus 128. Sums that are not reduced take four planes, one for each element.
// Options  REDUCES: whether to store residues.
//          SHORT_SUMS: whether the sums are at most 2^23.
// Needs    moduli.cl.

#define JOB_PARAMETERS __global uint *restrict words, long capacity
#define READ_JOB \
  { words, capacity }
#define CELL_WORDS (32 * PANEL_ROWS)

typedef struct {
  __global uint* restrict words;
  long capacity;
} Job;

INLINE void take(const Job* job, const Unit* unit, int side, int row, int col, Quad quad) {
  __global uint* to = job->words + (unit->plane * job->capacity + unit->slot) * 2 * CELL_WORDS +
                      (side * CELL_WORDS + (col / 16 * PANEL_ROWS + row) * 4 + col % 8 / 2);
  const int4 sums = as_int4(quad);
  if (REDUCES) {
    *to = four_residues(sums, moduli[unit->plane], SHORT_SUMS) ^ 0x80808080u;
  } else {
    const long plane = job->capacity * 2 * CELL_WORDS;
    to[0] = sums.x;
    to[plane] = sums.y;
    to[2 * plane] = sums.z;
    to[3 * plane] = sums.w;
  }
}
