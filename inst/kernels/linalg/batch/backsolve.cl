// The solution of op(t) x = b for each member (BLAS's trsm). It follows substitute.cl.
//
// Edges    `lower` is said of t, whose other triangle is not read. The code is the position of the
//          first zero on its diagonal.
__kernel IN_GROUPS void backsolve(MEMBERS(t), MEMBERS(b), RESULTS, long order, long cols, int lower,
                                  int transposed, long first) {
  __local REAL shares[TEAM];
  const int n = order, size = n * cols;
  if (IS_SURPLUS) return;
  GO_TO_MEMBER(t);
  GO_TO_MEMBER(b);
  out += out_offset + MEMBER * size;

  int from_end = 0;
  FOR_SHARE(k, n) if (t[k * (t_ld + 1)] == 0) from_end = max(from_end, n - k);
  from_end = team_max(from_end, shares);

  bool finite;
  const REAL unit = copy_with_headroom(b, b_ld, n, cols, out, &finite, shares);
  substitute(t, t_ld, transposed, lower != transposed, false, n, out, cols);
  FOR_SHARE(e, unit == 1 ? 0 : size) out[e] *= unit;
  report(from_end == 0 ? 0 : n + 1 - from_end, codes, MEMBER, out, size);
}
