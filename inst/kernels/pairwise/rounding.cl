// Rounds rows to fp16 or float for the prefilter of the neighbour search, and sets its thresholds.
//
// Three more columns make the product of a query a and a row b equal a.b - |b|^2 / 2, which grows
// as they come nearer. The query has ones there, and the row has that half in three pieces.
//
// Launch   1-D, a work-item for each row in [begin, end), which runs to a whole cell.
// Options  HALF: whether to write panels of fp16, or else a matrix of floats with `end` rows.
//          REAL is double.

#define PIECES 3

INLINE float rounded(double value) {
#if HALF
  ushort bits;
  vstore_half_rte((float)value, 0, (half*)&bits);
  return vload_half(0, (const half*)&bits);
#else
  return value;
#endif
}

// The rows of x, times `scale`, have lengths of at most 128. `width` counts the padding too. A row
// that is not finite sets `failed`, if there is one.
__kernel void round_rows(__global const double* restrict x, long ld, long rows, long depth,
                         double scale, int are_queries, __global void* restrict out, long width,
                         __global float* restrict norms, __global uint* failed, long begin,
                         long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  double norm = 0, rest = 0;
#pragma nounroll
  for (int first = 0; first < width; first += 8) {
    float values[8];
    UNROLL for (int e = 0; e < 8; ++e) {
      values[e] = i < rows && first + e < depth ? rounded(x[i + (first + e) * ld] * scale) : 0;
    }
    UNROLL for (int e = 0; e < 8; ++e) {
      const int k = first + e;
      norm = fma((double)values[e], (double)values[e], norm);
      if (k == depth) rest = -norm / 2;
      if (k >= depth && k < depth + PIECES) {
        values[e] = are_queries ? 1 : i < rows ? rounded(rest) : -60000;
        rest -= values[e];
      }
      if (!HALF && k < width) ((__global float*)out)[i + k * end] = values[e];
    }
#if HALF
    __global uint4* chunk =
        (__global uint4*)out + chunk_at(width / 64, i, first / 64, first / 8 % 8);
    uint4 bits;
    vstore_half8_rte(vload8(0, values), 0, (half*)&bits);
    *chunk = bits;
#endif
  }
  if (are_queries) norms[i] = norm;
  if (failed && !isfinite(norm)) *failed = true;
}

// The least product at which a row may be within a query's bound. A squared distance of 1 between
// rounded rows stands for `unit`. Padding gets a threshold that nothing reaches.
__kernel void set_thresholds(LIST_PARAMETERS, __global const float* restrict rounded_norms,
                             __global const REAL* restrict norms, REAL rounding, REAL relative,
                             REAL absolute, int rooted, REAL unit,
                             __global float* restrict thresholds, long begin, long end) {
  const long i = begin + get_global_id(0);
  if (i >= end) return;

  const REAL bound = bounds[i];
  const REAL reach = widened_for_rounding(rooted ? bound * bound : bound, norms ? norms[i] : 1,
                                          rounding, relative, absolute);
  const REAL least = (rounded_norms[i] - reach / unit) / 2;
  thresholds[i] = i >= list.queries ? INFINITY
                  : least > -1e5    ? least - fabs(least) * 0x1p-23
                                    : -1e5;
}
