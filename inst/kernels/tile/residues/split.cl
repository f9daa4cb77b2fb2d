// Scales an operand, rounds it to whole numbers, and packs it as int8: a plane of residues for each
// modulus.
//
// Launch   1-D, a work-item for each chunk of a plane in [begin, end). The order of the columns
//          within a panel is free, so chunk c takes every eighth from c on, and neighbours read
//          adjacent addresses in either orientation. The last panel keeps to its first
//          `last_parts` pairs of chunks.
// Options  MODULI: their number, or 0 for one plane of values that fit int8.
//          MAGNITUDES: whether that plane holds the guard's magnitudes instead.
//          DP4A: whether the device has NVIDIA's dot product of bytes.
// Needs    BYTE_WEIGHTS: for each modulus, the powers of 256 in two words, and -2^63.
// Edges    Rows that are UNSERVABLE become anything.

INLINE uint dot_bytes(uint a, uint b, uint sum) {
#if DP4A
  asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
#else
  UNROLL for (int bit = 0; bit < 32; bit += 8) sum += (a >> bit & 255) * (b >> bit & 255);
#endif
  return sum;
}

// A small number with the same residue as `offset` - 2^63.
INLINE int fold_bytes(ulong offset, const uint* weights) {
  return dot_bytes(offset, weights[0], dot_bytes(offset >> 32, weights[1], weights[2]));
}

__kernel void split(SOURCE_PARAMETERS, __global const int* restrict shifts, long extra_bits,
                    __global const RowBound* restrict bounds, __global uint4* restrict planes,
                    long plane_chunks, long last_parts, long begin, long end) {
  const long item = begin + get_global_id(0);
  if (item >= end) return;
  const uint cells = (source.rows + PANEL_ROWS - 1) / PANEL_ROWS;
  const uint panel = item / (PANEL_BYTES / 16);
  const int chunk = item % LINE_CHUNKS, step = panel / cells;
  const int i = panel % cells * PANEL_ROWS + item / LINE_CHUNKS % PANEL_ROWS;
  const int first = step * LINE_BYTES + chunk, steps = (source.depth + LINE_BYTES - 1) / LINE_BYTES;
  const int chunks = step == steps - 1 ? 2 * last_parts : LINE_CHUNKS;
  planes += chunk_at(steps, i, step, chunk);

  const int shift = shifts ? shifts[i] : 0;
  double scale = shift == UNSERVABLE ? 0 : two_to(shift + (int)extra_bits);
  if (MAGNITUDES) scale *= bounds[i].gain;
  const int depth = i < source.rows && chunk < chunks ? source.depth : 0;
  double values[16];
  UNROLL for (int e = 0; e < 16; ++e) {
    const int k = first + chunks * e;
    values[e] = k < depth ? ELEMENT(i, k) : 0;
  }
  const bool balanced = IS_BALANCED;
  if (balanced) {
    UNROLL for (int e = 0; e < 16; ++e) {
      const int k = first + chunks * e;
      if (k < depth) values[e] *= two_to(COLUMN_SHIFT(k));
    }
  }
  UNROLL for (int e = 0; e < 16; ++e) values[e] *= scale;

#if MODULI == 0
  char bytes[16];
  UNROLL for (int e = 0; e < 16; ++e) {
    bytes[e] = MAGNITUDES ? min((uint)fabs(values[e]), 127u) : (int)values[e];
  }
  *planes = as_uint4(vload16(0, bytes));
#else
  const uint weights[][3] = {BYTE_WEIGHTS};
  const int2 constants[] = {MODULUS_LIST};
  ulong offset[16];
  UNROLL for (int e = 0; e < 16; ++e) offset[e] = convert_long_rte(values[e]) ^ 1ul << 63;
  UNROLL for (int m = 0; m < MODULI; ++m) {
    uint words[4];
    UNROLL for (int w = 0; w < 4; ++w) {
      const ulong* four = offset + 4 * w;
      words[w] =
          four_residues((int4)(fold_bytes(four[0], weights[m]), fold_bytes(four[1], weights[m]),
                               fold_bytes(four[2], weights[m]), fold_bytes(four[3], weights[m])),
                        constants[m], true);
    }
    planes[m * plane_chunks] = (uint4)(words[0], words[1], words[2], words[3]);
  }
#endif
}
