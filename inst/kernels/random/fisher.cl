// Random tables with given margins (Patefield 1981), and their statistic, -sum(log(cell!)).
//
// A work-item makes tables one after another from its stream. A step picks one of the
// (rows - 1) (cols - 1) free cells, row by row. A launch covers `steps` of them from `first_step`
// and leaves its work to the next, so that no table is too large for a short launch.
//
// Layout   `states` and `unfilled` (what each column still lacks) have a row for each work-item.
//          `log_factorials` holds `tabulated` values. Table b of work-item k goes to
//          statistics[first_statistic + k + b * statistics_step], unless that is null.
// Launch   1-D groups from `first_group`, with at least `items` work-items in all.
// Options  OUT: the type of `statistics`. All arithmetic is double, or ties would be miscounted.
// Edges    `hits` gains the number of statistics at or below `threshold`.

typedef struct {
  __global const double* values;
  int count;
} LogFactorials;

// Past the table, the next term of Stirling's series is far below the rounding error.
INLINE double log_factorial(LogFactorials known, int n) {
  if (n < known.count) return known.values[n];
  const double x = n;
  return (x + 0.5) * log(x) - x + (0.91893853320467274178 + 1 / (12 * x));
}

// The search for the value at which the hypergeometric probabilities pass u. It starts at `mode`,
// whose probability is p, and moves up and down alternately. If their sum falls short, it gives -1
// and puts the sum in `reached`.
//
// Each probability is its neighbour's times a fraction. Dividing would take most of the time, so
// everything else is multiplied by the denominator. Past an end of the range a probability is 0,
// and then the sum cannot overtake the goal.
INLINE int search_outwards(double a, double d, double h, double mode, double p, double u,
                           double* reached) {
  double high = mode, low = mode, p_high = p, p_low = p, total = p, goal = u;
  do {
    p_high *= (d - high) * (a - high);
    high += 1;
    const double up = high * (h + high);
    total = total * up + p_high;
    goal *= up;
    const bool found_above = total > goal;

    p_low *= low * (h + low) * up;
    low -= 1;
    const double down = (d - low) * (a - low);
    total = total * down + p_low;
    goal *= down;
    p_high *= down;
    if (found_above || total > goal) return found_above ? high : low;

    if (goal > 0x1p800) {
      p_high *= 0x1p-800;
      p_low *= 0x1p-800;
      total *= 0x1p-800;
      goal *= 0x1p-800;
    }
    // The terms only shrink, so a sum that has stopped growing is final.
  } while (p_high + p_low > total * 0x1p-54);
  *reached = total / goal * u;
  return -1;
}

// How many of a row's `a` units fall in a column that holds `d` of the `e` open places.
INLINE int draw_hypergeometric(mrg31k3p* state, LogFactorials known, int a, int d, int e) {
  const int h = e - a - d;
  const int mode = a * ((double)d / e) + 0.5;
  const double p =
      exp(log_factorial(known, a) + log_factorial(known, e - a) + log_factorial(known, e - d) +
          log_factorial(known, d) - log_factorial(known, e) - log_factorial(known, mode) -
          log_factorial(known, d - mode) - log_factorial(known, a - mode) -
          log_factorial(known, h + mode));
  double u = mrg31k3p_double(state);
  while (p < u) {
    double reached = 0;
    const int value = search_outwards(a, d, h, mode, p, u, &reached);
    u = reached * mrg31k3p_double(state);  // Drawn even if it is not needed, as in clrng.
    if (value >= 0) return value;
  }
  return mode;
}

// What a work-item keeps between launches, apart from its stream and columns.
typedef struct {
  // Kahan summation, so that tied tables stay tied whatever their cells' order.
  double sum, compensation;
  int in_row, open, rest;  // Still to place: in this row, from this column on, and below this row.
} Table;

INLINE void count_cell(Table* table, LogFactorials known, int value) {
  const double term = log_factorial(known, value) - table->compensation;
  const double sum = table->sum + term;
  table->compensation = (sum - table->sum) - term;
  table->sum = sum;
}

__kernel void simulate(__global const int* restrict row_totals, uint rows,
                       __global const int* restrict col_totals, uint cols, uint total,
                       __global const double* restrict log_factorials, uint tabulated,
                       double threshold, __global int* restrict states, long first_state,
                       long states_ld, __global int* restrict unfilled,
                       __global Table* restrict tables, long items,
                       __global OUT* restrict statistics, long first_statistic,
                       long statistics_step, __global uint* hits, long first_step, uint steps,
                       long first_group) {
  const long k = first_group * get_local_size(0) + get_global_id(0);
  if (k >= items) return;
  const LogFactorials known = {log_factorials, tabulated};
  mrg31k3p state = mrg31k3p_load(states + first_state + k, states_ld);
  Table table = tables[k];
  unfilled += k;

  uint j = first_step % (cols - 1);
  uint i = first_step / (cols - 1) % (rows - 1);
  long made = first_step / (cols - 1) / (rows - 1);
  uint found = 0;
  for (; steps > 0; --steps) {
    if (j == 0) {
      if (i == 0) {
        table.sum = table.compensation = 0;
        table.rest = total;
      }
      table.in_row = row_totals[i];
      table.open = table.rest;
      table.rest -= table.in_row;
    }

    const int lacking = i == 0 ? col_totals[j] : unfilled[j * items];
    const int value =
        table.open == 0 ? 0 : draw_hypergeometric(&state, known, table.in_row, lacking, table.open);
    table.in_row -= value;
    table.open -= lacking;
    unfilled[j * items] = lacking - value;
    count_cell(&table, known, value);

    // The last row and the last column take what is left.
    const bool ends_column = i == rows - 2;
    if (ends_column) count_cell(&table, known, lacking - value);
    if (++j < cols - 1) continue;
    j = 0;
    count_cell(&table, known, table.in_row);
    if (++i < rows - 1) continue;
    i = 0;
    count_cell(&table, known, table.open - table.in_row);

    found += -table.sum <= threshold;
    if (statistics) statistics[first_statistic + k + made * statistics_step] = -table.sum;
    ++made;
  }

  mrg31k3p_store(state, states + first_state + k, states_ld);
  tables[k] = table;
  if (found > 0) atomic_add(hits, found);
}
