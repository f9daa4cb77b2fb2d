// Fills a matrix with shift + scale * (a random number), in the order of clrng.
//
// The cells are dealt cyclically to a grid of streams: cell (p grid_rows + i, q grid_cols + j)
// takes draw p col_cycles + q of stream i grid_cols + j, where col_cycles is
// ceiling(cols / grid_cols). Draws for cells past the last column are dropped. A work-item jumps
// ahead to its place in one stream and fills a tile of consecutive draws: several whole rows p, or
// a part of one.
//
// Layout   `states` has a row for each stream, and is only read. `jumps` counts draws.
// Launch   1-D groups from `first_group`. Work-items count i, then tiles down, then j, then tiles
//          across, so that neighbours write adjacent addresses.
// Options  OUT: the element type. Integers are the generator's own output.
//          DISTRIBUTION: UNIFORM, BOUNDED (uniform, kept within [lower, upper]), EXPONENTIAL (by
//          inversion) or NORMAL.
//          VARYING: whether R's two parameters are given as in parameters.cl. Then `invalid` is set
//          if any gives NaN.
// Edges    A pair of normals (Box-Muller) takes its radius from an even j and its angle from
//          j + 1, even if the second column does not exist.
#define UNIFORM 0
#define BOUNDED 1
#define EXPONENTIAL 2
#define NORMAL 3
#define STREAMS_PER_ITEM (DISTRIBUTION == NORMAL ? 2 : 1)

#if RANK(OUT) == RANK_double
#define ANGLE_PER_UNIT 0x1.921fb54442d18p-29  // 2 pi / 2^31
#define RIGHT_ANGLE 0x1.921fb54442d18p+0
#else
#define ANGLE_PER_UNIT 0x1.921fb4p-29f  // Rounded down, so that no angle passes 2 pi.
#define RIGHT_ANGLE 0x1.921fb6p+0f
#endif

#if VARYING
#define PARAMETERS __global uint *invalid, DECLARE_PARAMETER(first), DECLARE_PARAMETER(second)

// A standard number under R's parameters, with R's rules for their limits.
INLINE real transformed(real standard, real first, real second) {
#if DISTRIBUTION == BOUNDED
  if (!isfinite(second - first) || second < first) return NAN;
  const real lower = nextafter(first, second);
  const real upper = nextafter(second, first);
  return clamp(first + (second - first) * standard, lower <= upper ? lower : first,
               lower <= upper ? upper : second);
#elif DISTRIBUTION == EXPONENTIAL
  const real scale = DIVIDE((real)1, first);
  return isfinite(scale) && scale >= 0 ? standard * fabs(scale) : NAN;
#else
  if (isnan(first) || !isfinite(second) || second < 0) return NAN;
  return isinf(first) ? first : first + second * standard;
#endif
}

// `at` counts down the columns of the result.
#define STORE(cell, at, standard)                                                       \
  {                                                                                     \
    const long index = at;                                                              \
    const real value =                                                                  \
        transformed(standard, PARAMETER_AT(first, index), PARAMETER_AT(second, index)); \
    any_invalid |= isnan(value);                                                        \
    cell = value;                                                                       \
  }
#else
#define PARAMETERS real shift, real scale, real lower, real upper
#if DISTRIBUTION == BOUNDED
#define STORE(cell, at, standard) cell = clamp(shift + scale * (standard), lower, upper);
#elif DISTRIBUTION == EXPONENTIAL
#define STORE(cell, at, standard) cell = (standard)*scale;
#else
#define STORE(cell, at, standard) cell = shift + scale * (standard);
#endif
#endif

__kernel void draw(__global OUT* restrict out, long offset, long ld, long rows, long cols,
                   __global const int* restrict states, long first_state, long grid_rows,
                   long grid_cols, __global const uint* restrict jumps, long col_cycles,
                   long tile_rows, long tile_cols, long tiles_down, PARAMETERS, long first_group) {
  const long used_rows = min(grid_rows, rows);
  const long used_cols = (min(grid_cols, cols) + STREAMS_PER_ITEM - 1) / STREAMS_PER_ITEM;
  long item = first_group * get_local_size(0) + get_global_id(0);
  const long i = item % used_rows;
  item /= used_rows;
  const long p = item % tiles_down * tile_rows;
  item /= tiles_down;
  const long j = item % used_cols * STREAMS_PER_ITEM;
  const long q = item / used_cols * tile_cols;
  const long row = p * grid_rows + i;
  const long col = q * grid_cols + j;
  if (row >= rows || col >= cols) return;

  const int height = min(tile_rows, (rows - row + grid_rows - 1) / grid_rows);
  const int width = min(tile_cols, col_cycles - q);
  const long last_col = col + (width - 1) * grid_cols;

  // A tile is walked as straight lines, to keep the inner loop bare: its rows, or its one column.
  const bool one_column = col_cycles == 1;
  const int lines = one_column ? 1 : height;
  const long step = one_column ? grid_rows : grid_cols * ld;
  const long position_step = one_column ? grid_rows : grid_cols * rows;
  const bool drops = last_col >= cols;
  const int length = one_column ? height : width - drops;

  const long streams = grid_rows * grid_cols;
  __global const int* own = states + first_state + i * grid_cols + j;
  mrg31k3p state = jump_ahead(mrg31k3p_load(own, streams), jumps, p * col_cycles + q);
#if DISTRIBUTION == NORMAL
  mrg31k3p partner = jump_ahead(mrg31k3p_load(own + 1, streams), jumps, p * col_cycles + q);
  const int pairs = last_col + 1 < cols ? length : one_column ? 0 : width - 1;
#endif

  int any_invalid = 0;
  for (int line = 0; line < lines; ++line) {
    __global OUT* cell = out + offset + row + line * grid_rows + col * ld;
    long position = row + line * grid_rows + col * rows;
#if DISTRIBUTION != EXPONENTIAL && !VARYING
    // After three draws a state's values are back in their registers.
#pragma unroll 3
#endif
    for (int k = 0; k < length; ++k, cell += step, position += position_step) {
#if !IS_REAL(OUT)
      *cell = mrg31k3p_next(&state);
#elif DISTRIBUTION == UNIFORM
      *cell = next_uniform(&state);
#elif DISTRIBUTION == BOUNDED
      STORE(*cell, position, next_uniform(&state))
#elif DISTRIBUTION == EXPONENTIAL
      STORE(*cell, position, -log(next_uniform(&state)))
#else
      // The shifted cosine is clrng's. A sine would differ from it near its zeros.
      const real radius = sqrt(-2 * log(next_uniform(&state)));
      const real angle = (real)mrg31k3p_next(&partner) * ANGLE_PER_UNIT;
      STORE(*cell, position, radius * cos(angle))
      if (k < pairs) STORE(cell[ld], position + rows, radius * cos(angle - RIGHT_ANGLE))
#endif
    }
    if (drops) mrg31k3p_next(&state);
#if DISTRIBUTION == NORMAL
    if (drops) mrg31k3p_next(&partner);
#endif
  }
#if VARYING
  if (any_invalid) atomic_or(invalid, 1);
#endif
}
