// The Matern covariance of the same distances at many sets of parameters. It follows
// matrix/batch.cl and functions/matern.cl, and gives the bits of those functions.
//
// Layout   `plans` has for each table its smoothness, and the least and greatest x that it serves.
//          `sets` has for each member alpha, nu, phi and the number of its table, or -1.

#define TABLE_SIZE (MATERN_TERMS * MATERN_PIECES + 1)

// Tables cost more than small members do, so only the pieces that will be read are made.
INLINE bool is_needed(int element, __global const REAL* plan) {
  const int piece = element % MATERN_PIECES;
  const REAL width = ldexp(K(0.125), piece / 8 + MATERN_LOW_OCTAVE), from = (8 + piece % 8) * width;
  const bool has_zero = from <= MATERN_AT_ZERO && MATERN_AT_ZERO < from + width;
  return has_zero || (plan[1] < from + 2 * width && (piece == 0 || from - width < plan[2]));
}

// The values at the nodes or, given those, the coefficients.
//
// Launch   1-D, a work-item for each element of `count` tables, in groups from `first` on.
__kernel IN_GROUPS void matern_tables(__global const REAL* plans, long count, __global REAL* values,
                                      __global REAL* tables, int has_values, long first) {
  const long item = first * GROUP + get_global_id(0), table = item / TABLE_SIZE;
  const int element = item % TABLE_SIZE;
  if (table >= count) return;
  const REAL nu = plans[3 * table];
  bool warn;
  if (element == TABLE_SIZE - 1) {
    tables[item] = nu;
  } else if (is_needed(element, plans + 3 * table)) {
    if (has_values) {
      tables[item] = op_matern_table(element, nu, values + table * TABLE_SIZE, &warn);
    } else {
      values[item] = op_matern_value(element, nu, 0, &warn);
    }
  }
}

// Launch   1-D, a group from `first` on for each `run` of the `size` elements of each member.
// Edges    d is contiguous. With `mirrors` it is symmetric, a run is a column, and only the lower
//          triangle is computed.
__kernel IN_GROUPS void matern_members(MEMBERS(d), OUTPUT, __global const REAL* sets,
                                       __global const REAL* tables, long size, long run,
                                       int mirrors, long first) {
  const long runs = (size + run - 1) / run, group = first + get_group_id(0);
  const long member = group / runs, j = group % runs, end = min(run, size - j * run);
  const REAL alpha = sets[4 * member], nu = sets[4 * member + 1], phi = sets[4 * member + 2];
  const long table = sets[4 * member + 3];
  out += out_offset + member * size;
  bool warn;
  for (long i = (mirrors ? j : 0) + get_local_id(0); i < end; i += GROUP) {
    const REAL distance = d[d_offset + i + j * run];
    const REAL correlation = table < 0
                                 ? op_matern_closed(distance, alpha, nu, &warn)
                                 : op_matern(distance, alpha, tables + table * TABLE_SIZE, &warn);
    const REAL value = distance != distance ? distance : phi * correlation;
    out[i + j * run] = value;
    if (mirrors) out[j + i * run] = value;
  }
}
