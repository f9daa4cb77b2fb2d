// The last step of a product by residues, as a form of the tiled loop (tile/loop.cl): rebuilds each
// dot product by the Chinese remainder theorem, undoes the scaling, and runs the job's epilogue.
//
// The sum of residues times weights is kept in LIMBS doubles, each short enough to add exactly. So
// the only errors are the roundings that join the limbs, and there are none below 2^53.
//
// Layout   `words` is as narrow/sums.cl leaves it, for the pairs of cells in `cells`.
// Launch   1-D, a work-item for each row and 16 columns of each cell in [begin, end).
// Options  MODULI: their number, or 0 for sums that were not reduced.
// Needs    LIMBS, LIMB_BASE; WEIGHTS, one for each modulus; and PRODUCT, of the moduli. Those two
//          have their lowest limb first.
// Edges    A pair with an UNSERVABLE row gives NaN.

#if MODULI > 0
// A stored byte, read as a double, is a subnormal number, which saves converting it. The weights
// make up for all but SUM_UNIT of that, and the limbs start by taking back the byte's 128.
#define SUM_UNIT 0x1p-100
INLINE double rebuild(const uint* words, int e) {
  const double weights[][LIMBS] = {WEIGHTS}, product[] = {PRODUCT};
  double limbs[LIMBS] = {0};
  UNROLL for (int l = 0; l < LIMBS; ++l) {
    UNROLL for (int m = 0; m < MODULI; ++m) limbs[l] -= 128 * SUM_UNIT * weights[m][l];
    UNROLL for (int m = 0; m < MODULI; ++m) {
      limbs[l] =
          fma(as_double((ulong)(words[m] >> 8 * e & 255)), 0x1p974 * weights[m][l], limbs[l]);
    }
  }
  const double top = SUM_UNIT * product[LIMBS - 1];
  const double wraps = fma(limbs[LIMBS - 1], 1 / top, 0x1.8p52) - 0x1.8p52;
  double whole = fma(-wraps, top, limbs[LIMBS - 1]);
  UNROLL for (int l = LIMBS - 2; l >= 0; --l) {
    whole = fma(whole, LIMB_BASE, fma(-wraps, SUM_UNIT * product[l], limbs[l]));
  }
  return whole;
}
#define PLANES MODULI
#else
#define SUM_UNIT 1
INLINE ACCUMULATED rebuild(const uint* words, int e) { return as_int(words[e]); }
#define PLANES 4
#endif

INLINE ACCUMULATED unit_of(__global const int* restrict shifts, int row, int extra_bits) {
  if (!shifts) return 1;
  const int shift = shifts[row];
  return shift == UNSERVABLE ? NAN : two_to(-shift - extra_bits);
}

__kernel void rebuild_tiles(JOB_PARAMETERS, const TileArguments operands,
                            __global const uint4* restrict words, long capacity,
                            __global const int4* restrict cells, long first,
                            __global const int* restrict a_shifts,
                            __global const int* restrict b_shifts, long extra_bits, long begin,
                            long end) {
  const long item = begin + get_global_id(0);
  if (item >= end) return;
  const int row = item % CELL, block = item / CELL % 8, slot = item / (8 * CELL);
  const int4 pair = cells[first + slot / 2];
  const int left = slot % 2 ? pair.z : pair.y;
  const struct { int cell, split, i, j; } tile = {pair.w + slot % 2, 0, pair.x, left};
  Job job = READ_JOB;
  const int i = pair.x + row;
  if (left < 0 || !wanted(&job, i, left + 16 * block, 1)) return;

  uint all[PLANES][4];
  UNROLL for (int m = 0; m < PLANES; ++m)
      vstore4(words[m * capacity * 16 * CELL + item], 0, all[m]);
  const ACCUMULATED unit = unit_of(a_shifts, i, 2 * extra_bits) / SUM_UNIT;
  UNROLL for (int quad = 0; quad < 4; ++quad) {
    uint loaded[PLANES];
    UNROLL for (int m = 0; m < PLANES; ++m) loaded[m] = all[m][quad];
#define COLUMN (left + 16 * block + 2 * quad + e % 2 + e / 2 * 8)
    ACCUMULATED values[4];
    UNROLL for (int e = 0; e < 4; ++e) {
      const ACCUMULATED sum = rebuild(loaded, e) * unit * unit_of(b_shifts, COLUMN, 0);
      values[e] = epilogue_value(&job, WITH_EARLIER(&job, sum, i, COLUMN), i, COLUMN);
    }
    UNROLL for (int e = 0; e < 4; ++e) epilogue_store(&job, values[e], i, COLUMN);
  }
}
