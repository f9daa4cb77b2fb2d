// The last step of a product by residues, as a form of the tiled loop (tile/loop.cl): rebuilds each
// dot product by the Chinese remainder theorem, undoes the scaling, and runs the job's epilogue.
//
// The sum of residues times weights is kept in LIMBS doubles, each short enough to add exactly. So
// the only errors are the roundings that join the limbs, and there are none below 2^53. The
// lowest bits are summed as integers where that saves a limb, since doubles are the bottleneck.
//
// Layout   `words` is as narrow/sums.cl leaves it, for the pairs of cells in `cells`.
// Launch   1-D, a work-item for each row and 16 columns of each cell in [begin, end).
// Options  MODULI: their number, or 0 for sums that were not reduced.
// Needs    LIMBS, LIMB_BASE; WEIGHTS, one for each modulus; and PRODUCT, of the moduli. Those two
//          have their lowest limb first, and their LOW_BITS below that are in LOW_WEIGHTS and
//          LOW_PRODUCT.
// Edges    A pair with an UNSERVABLE row gives NaN.

#if MODULI > 0
// A stored byte, read as a double, is a subnormal number, which saves converting it. The weights
// make up for all but SUM_UNIT of that, and the limbs start by taking back the byte's 128.
#define SUM_BITS 100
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
  const double shifted_wraps = fma(limbs[LIMBS - 1], 1 / top, 0x1.8p52);
  const double wraps = shifted_wraps - 0x1.8p52;
  double whole = fma(-wraps, top, limbs[LIMBS - 1]);
  UNROLL for (int l = LIMBS - 2; l >= 0; --l) {
    whole = fma(whole, LIMB_BASE, fma(-wraps, SUM_UNIT * product[l], limbs[l]));
  }
  if (LOW_BITS == 0) return whole;

  const int low_weights[] = {LOW_WEIGHTS};
  uint low = (1u << 31) - (uint)as_ulong(shifted_wraps) * LOW_PRODUCT;
  UNROLL for (int m = 0; m < MODULI; ++m) low += ((words[m] >> 8 * e & 255) - 128) * low_weights[m];
  return fma(whole, (double)(1 << LOW_BITS),
             fma(as_double((ulong)low), 0x1p974, -0x1p31 * SUM_UNIT));
}
#define PLANES MODULI
#else
#define SUM_BITS 0
INLINE ACCUMULATED rebuild(const uint* words, int e) { return as_int(words[e]); }
#define PLANES 4
#endif

INLINE int shift_of(__global const int* restrict shifts, int row) {
  return MODULI > 0 || shifts ? shifts[row] : 0;
}

// Of a rebuilt sum.
INLINE ACCUMULATED unit_of(int a_shift, int b_shift, uint extra_bits) {
  const uint high = (1023 + SUM_BITS - 2 * extra_bits - a_shift - b_shift) << 20;
  return as_double(upsample(a_shift == UNSERVABLE || b_shift == UNSERVABLE ? ~0u : high, 0u));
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
  const int shift = shift_of(a_shifts, i);
  UNROLL for (int quad = 0; quad < 4; ++quad) {
    uint loaded[PLANES];
    UNROLL for (int m = 0; m < PLANES; ++m) loaded[m] = all[m][quad];
#define COLUMN (left + 16 * block + 2 * quad + e % 2 + e / 2 * 8)
    ACCUMULATED values[4];
    UNROLL for (int e = 0; e < 4; ++e) {
      const ACCUMULATED sum =
          rebuild(loaded, e) * unit_of(shift, shift_of(b_shifts, COLUMN), extra_bits);
      values[e] = epilogue_value(&job, WITH_EARLIER(&job, sum, i, COLUMN), i, COLUMN);
    }
    UNROLL for (int e = 0; e < 4; ++e) epilogue_store(&job, values[e], i, COLUMN);
  }
}
