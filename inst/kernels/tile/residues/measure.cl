// Chooses the power of two that scales each row of an operand, in two steps.
//
// Layout   Part p of a row holds every PARTS-th column from p on. It is at i + p * rows in `parts`.
// Launch   1-D over [begin, end).
// Edges    A row is UNSERVABLE if it is not finite, lies far from 1, or holds whole numbers that
//          scaling would round although plain sums of them might be exact.

#define PARTS 32
#define NO_BITS INT_MAX

typedef struct {
  double squares, sum, largest;  // Of the magnitudes.
  int lowest;                    // The exponent of the lowest bit that is set in any element.
  short whole, small;  // Before balancing: whether all are whole, and any is below 2^53 but not 0.
} Part;

// Of a finite number that is not zero.
INLINE int lowest_bit(double value) {
  const ulong bits = as_ulong(value);
  const ulong digits = bits | 1ul << 52;
  return (int)(bits >> 52 & 0x7FF) - 1075 + (int)popcount(~digits & (digits - 1));
}

// A work-item for each part, with neighbours on adjacent addresses.
__kernel void measure_parts(SOURCE_PARAMETERS, __global Part* restrict parts, long begin,
                            long end) {
  const long item = begin + get_global_id(0);
  if (item >= end) return;
  const bool down = source.row_stride == 1;
  const long i = down ? item % source.rows : item / PARTS;
  const int first = down ? item / source.rows : item % PARTS;

  const bool balanced = IS_BALANCED;
  Part part = {0, 0, 0, NO_BITS, true, false};
#pragma unroll 8
  for (int k = first; k < (int)source.depth; k += PARTS) {
    const double stored = ELEMENT(i, k);
    const int shift = COLUMN_SHIFT(k);
    const double size = fabs(stored) * two_to(shift);
    const int lowest = stored == 0 ? NO_BITS / 2 : lowest_bit(stored);
    part.squares = fma(size, size, part.squares);
    part.sum += size;
    part.largest = size > part.largest ? size : part.largest;
    part.lowest = min(part.lowest, lowest + shift);
    part.whole &= lowest >= 0;
    part.small |= stored != 0 && fabs(stored) < 0x1p53;
  }
  parts[i + first * source.rows] = part;
}

// A work-item for each row, up to a whole cell. `shifts` gives a row a length in (room / 2, room].
// `exact_shifts` gives it the least length at which it is whole.
__kernel void scale_rows(__global const Part* restrict parts, long rows, long depth, double room,
                         __global int* restrict shifts, __global int* restrict exact_shifts,
                         __global RowBound* restrict bounds, __global CellSummary* summaries,
                         long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  Part row = {0, 0, 0, NO_BITS, true, false};
#pragma unroll 8
  for (int p = 0; p < (i < rows ? PARTS : 0); ++p) {
    const Part part = parts[i + p * rows];
    row.squares += part.squares;
    row.sum += part.sum;
    row.largest = fmax(row.largest, part.largest);
    row.lowest = min(row.lowest, part.lowest);
    row.whole &= part.whole;
    row.small |= part.small;
  }

  int shift = 0, exact_shift = 0;
  RowBound bound = {0, 0, 0};
  __global CellSummary* summary = summaries + i / PANEL_ROWS;
  if (row.lowest < NO_BITS / 4) {  // Not all zeros.
    const bool in_range = isfinite(row.sum) && row.largest > 0x1p-400 && row.largest < 0x1p400;
    const double length = sqrt(row.squares);
    if (in_range) shift = ilogb(room / length);
    const bool is_exact = shift + row.lowest >= 0;
    if (in_range && (is_exact || !(row.whole && row.small))) {
      exact_shift = -row.lowest;
      const double scale = two_to(shift);
      bound.gain = 127 / (scale * fmin(row.largest, 4 * row.squares / row.sum));
      bound.weight = (scale * row.sum / 2 + depth / 8.0) * bound.gain;
      bound.rounds = is_exact ? 0 : bound.gain;

      const float bits = log2((float)(length * scale)) - shift + exact_shift;
      atomic_max(&summary->exact_bits, (int)ceil(16 * bits + 0.01f));
      if (!is_exact || row.largest * two_to(exact_shift) > 127) summary->exceeds_int8 = true;
      atomic_add(&summary->occupied, (int)(row.sum * row.sum / row.squares));
    } else {
      shift = exact_shift = UNSERVABLE;
      bound.weight = NAN;
      summary->unservable = true;
    }
  }
  shifts[i] = shift;
  exact_shifts[i] = exact_shift;
  bounds[i] = bound;
}
