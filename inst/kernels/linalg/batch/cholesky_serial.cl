// The job of cholesky.cl for a team of one, as on a CPU. It follows members.cl.
//
// Crout's order: an element of R comes from the inner product of the columns above it and above its
// row's pivot. Those are contiguous, and 4 by 2 of the products run together in vector registers.

typedef CAT(REAL, 4) Four;

// Each lane has the sum of one argument's lanes.
INLINE Four lane_sums(Four p, Four q, Four r, Four s) {
  const Four upper = (Four)(p.even + p.odd, q.even + q.odd);
  const Four lower = (Four)(r.even + r.odd, s.even + s.odd);
  return (Four)(upper.even + upper.odd, lower.even + lower.odd);
}

__kernel IN_GROUPS void cholesky(MEMBERS(a), RESULTS, long order, long first) {
  const long n = order;
  if (IS_SURPLUS) return;
  GO_TO_MEMBER(a);
  out += out_offset + MEMBER * n * n;

  int code = 0;
  for (long top = 0; top < n && code == 0; top += 4) {
    __global const REAL* above[4];
    UNROLL for (int p = 0; p < 4; ++p) above[p] = out + min(top + p, n - 1) * n;
    for (long left = top; left < n; left += 2) {
      const long right = min(left + 1, n - 1);
      Four u[4] = {0, 0, 0, 0}, v[4] = {0, 0, 0, 0};
      PLAIN for (long k = 0; k < top; k += 4) {
        const Four x = vload4(0, out + left * n + k), y = vload4(0, out + right * n + k);
        UNROLL for (int p = 0; p < 4; ++p) {
          const Four z = vload4(0, above[p] + k);
          u[p] = mad(z, x, u[p]);
          v[p] = mad(z, y, v[p]);
        }
      }
      Four sums = lane_sums(u[0], u[1], u[2], u[3]);
      PLAIN for (long col = left; col <= right; ++col) {
        const REAL known[4] = {sums.x, sums.y, sums.z, sums.w};
        REAL found[4];
        UNROLL for (int p = 0; p < 4; ++p) {
          const long row = top + p;
          if (row > col) break;
          REAL rest = a[row + col * a_ld] - known[p];
          UNROLL for (int t = 0; t < p; ++t) rest = mad(-above[p][top + t], found[t], rest);
          if (row == col && code == 0 && !(rest > 0)) code = row + 1;
          out[row + col * n] = found[p] = row == col ? sqrt(rest) : DIVIDE(rest, above[p][row]);
        }
        sums = lane_sums(v[0], v[1], v[2], v[3]);
      }
    }
  }

  for (long col = 0; col < n; ++col) {
    PLAIN for (long row = col + 1; row < n; ++row) out[row + col * n] = 0;
  }
  report(code, codes, MEMBER, out, n * n);
}
