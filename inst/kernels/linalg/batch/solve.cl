// The solution of a x = b for each member, by LU factorisation with partial pivoting, and the
// checks of solve(): LAPACK's gesv and gecon in one launch. It follows substitute.cl and
// linalg/scrambled.cl.
//
// Searches and sums over one column are short, so each work-item makes them for itself. All then
// take the same branches.

// The codes of src/linalg/batch.h. A positive one is the position of the first zero pivot.
#define NOT_FINITE (-1)
#define ILL_CONDITIONED (-2)

#define ESTIMATE_ROUNDS 4
#define IRREGULAR_LEAD 16

// The first position of the largest absolute value.
INLINE int largest_at(__global const REAL* x, int begin, int end) {
  int at = begin;
  REAL largest = -1;
  PLAIN for (int i = begin; i < end; ++i) {
    const REAL size = fabs(x[i]);
    at = size > largest ? i : at;
    largest = size > largest ? size : largest;
  }
  return at;
}

// NaN counts as infinite.
INLINE REAL sum_of_sizes(__global const REAL* x, int n) {
  REAL sum = 0;
  PLAIN for (int i = 0; i < n; ++i) sum += fabs(x[i]);
  return sum == sum ? sum : INFINITY;
}

// Overwrites lu with its factors, and interchanges the rows of x alike. Returns 0, or the position
// of the first zero pivot. `*odd` says whether the number of interchanges is.
INLINE int factor(__global REAL* lu, int n, __global REAL* x, int cols, bool* odd) {
  *odd = false;
  int first_zero = 0;
  for (int k = 0; k < n; ++k) {
    __global REAL* column = lu + k * n;
    const int chosen = largest_at(column, k, n);
    const REAL pivot = column[chosen];
    *odd ^= chosen != k;
    first_zero = first_zero == 0 && pivot == 0 ? k + 1 : first_zero;
    SYNC;
    FOR_SHARE(c, chosen == k ? 0 : n + cols) {
      __global REAL* line = c < n ? lu + c * n : x + (c - n) * n;
      const REAL displaced = line[k];
      line[k] = line[chosen];
      line[chosen] = displaced;
    }
    SYNC;
    FOR_SHARE(i, n - k - 1) column[k + 1 + i] = DIVIDE(column[k + 1 + i], pivot);
    SYNC;
    eliminate(column, 1, 1, k, k + 1, n, column + n, n, n - k - 1);
  }
  return first_zero;
}

// Layout   `work` has one element for each of `count` members, and then n (n + 3) for each.
// Edges    With a positive `tol`, work[m] gets the reciprocal condition number. With `inverts`, b
//          counts as the identity.
__kernel IN_GROUPS void solve(MEMBERS(a), MEMBERS(b), RESULTS, __global REAL* work, long order,
                              long cols, int inverts, REAL tol, long first) {
  __local REAL shares[TEAM];
  const int n = order, size = n * cols;
  if (IS_SURPLUS) return;
  GO_TO_MEMBER(a);
  GO_TO_MEMBER(b);
  out += out_offset + MEMBER * size;
  __global REAL* lu = work + count + MEMBER * n * (n + 3);
  __global REAL* probe = lu + n * n;

  bool finite;
  const REAL b_unit = copy_with_headroom(b, b_ld, n, inverts ? 0 : cols, out, &finite, shares);
  FOR_SHARE(e, inverts ? size : 0) out[e] = e % (n + 1) == 0;
  const REAL a_unit = copy_with_headroom(a, a_ld, n, n, lu, &finite, shares);
  REAL norm = 0;
  FOR_SHARE(c, n) {
    const REAL sum = sum_of_sizes(lu + c * n, n);
    norm = sum > norm ? sum : norm;
  }
  norm = team_max(norm, shares);
  bool odd;
  const int first_zero = factor(lu, n, out, cols, &odd);
  int code = finite ? first_zero : NOT_FINITE;

  // Solve 0 is the user's. The others estimate the inverse's 1-norm as inverse_norm1() does in
  // R/linalg-rcond.R: 1 takes the three first probes, and then each round takes the signs of the
  // last solution through the transpose, and tries the unit vector at the steepest slope.
  const REAL scale = norm < 1 ? norm : 1;
  REAL estimate = 0, alternating = 0;
  int tried = -1;
  int solved = 0;  // Where the last solution starts in `probe`.
  int last = code != 0 ? -1 : tol > 0 ? 1 + 2 * ESTIMATE_ROUNDS : 0;
  PLAIN for (int turn = 0; turn <= last; ++turn) {
    const bool transposed = turn > 0 && turn % 2 == 0;
    FOR_SHARE(i, turn == 0 ? 0 : n) {
      const REAL ramp = n == 1 ? 1 : (1 + (REAL)i / (n - 1)) / (n * (REAL)1.5f);
      probe[i] = scale * (turn == 1               ? 1 / (REAL)n
                          : !transposed           ? i == tried
                          : probe[solved + i] < 0 ? -1
                                                  : 1);
      probe[n + i] = scale * (i % 2 == 0 ? ramp : -ramp);
      probe[2 * n + i] = scale * ((int)scrambled(i + 1) * (REAL)0x1p-31f / n);
    }
    SYNC;
    PLAIN for (int half_done = 0; half_done < 2; ++half_done) {
      substitute(lu, n, transposed, !half_done, half_done == transposed, n, turn == 0 ? out : probe,
                 turn == 0   ? cols
                 : turn == 1 ? 3
                             : 1);
    }
    const REAL sum = turn == 0 ? 0 : sum_of_sizes(probe, n);
    if (turn == 1) alternating = sum_of_sizes(probe + n, n);
    solved = turn == 1 && sum_of_sizes(probe + 2 * n, n) > IRREGULAR_LEAD * sum ? 2 * n : 0;
    if (sum == INFINITY) {
      estimate = sum;
      last = turn;
    } else if (transposed) {
      const int steepest = largest_at(probe, 0, n);
      if (tried >= 0 && fabs(probe[steepest]) <= fabs(probe[tried])) last = turn;
      tried = steepest;
    } else if (sum > estimate) {
      estimate = sum;
    } else if (turn > 1) {
      last = turn;
    }
    SYNC;
  }

  if (last > 0) {
    const REAL rcond = scale / norm / (estimate > alternating ? estimate : alternating);
    if (ID == 0) work[MEMBER] = rcond;
    if (rcond < tol) code = ILL_CONDITIONED;
  }
  FOR_SHARE(e, a_unit == b_unit ? 0 : size) out[e] *= DIVIDE(b_unit, a_unit);
  report(code, codes, MEMBER, out, size);
}

// The factors of a determinant: the n pivots of a over a unit, and then that unit, with the sign of
// the permutation. `work` is as above.
__kernel IN_GROUPS void pivots(MEMBERS(a), RESULTS, __global REAL* work, long order, long first) {
  __local REAL shares[TEAM];
  const int n = order;
  if (IS_SURPLUS) return;
  GO_TO_MEMBER(a);
  out += out_offset + MEMBER * (n + 1);
  __global REAL* lu = work + count + MEMBER * n * (n + 3);

  bool finite, odd;
  const REAL unit = copy_with_headroom(a, a_ld, n, n, lu, &finite, shares);
  const int first_zero = factor(lu, n, out, 0, &odd);
  FOR_SHARE(k, n + 1) out[k] = k < n ? lu[k * (n + 1)] : odd ? -unit : unit;
  report(finite ? first_zero : NOT_FINITE, codes, MEMBER, out, n + 1);
}
