// The Cholesky factor R of each member, where a = R' R (LAPACK's potrf), left-looking by panels. It
// follows members.cl.
//
// A work-item keeps one row of a panel of L = R' in registers. L is kept below the diagonal of the
// result until the end, so that neighbouring work-items read adjacent addresses.
//
// Options  PANEL: the columns of a panel, a power of two and at most GROUP.

#define AHEAD (PANEL < 8 ? PANEL : 8)  // Loads in flight.

// Edges    Only the upper triangle of a is read. The code is the order of the first leading minor
//          that is not positive definite.
__kernel IN_GROUPS void cholesky(MEMBERS(a), RESULTS, long order, long first) {
  __local REAL local_tile[PANEL * PANEL] __attribute__((aligned(16)));
  // The columns of the panel's diagonal block, each from its pivot on.
  __local REAL columns[PANEL * PANEL] __attribute__((aligned(16)));
  const int n = order;
  GO_TO_MEMBER(a);
  out += out_offset + MEMBER * n * n;

  int code = 0;
  for (int left = 0; left < n; left += PANEL) {
    for (int top = left; top < n; top += GROUP) {
      const int row = top + ID;
      REAL own[PANEL];
      UNROLL for (int c = 0; c < PANEL; ++c) {
        own[c] = row < n && left + c <= row ? a[left + c + row * a_ld] : 1;
      }

      for (int done = 0; done < left; done += PANEL) {
        SYNC;
        FOR_SHARE(e, PANEL * PANEL) {
          local_tile[e] = out[min(left + e % PANEL, n - 1) + (done + e / PANEL) * n];
        }
        SYNC;
        for (int k = 0; k < (row < n ? PANEL : 0); k += AHEAD) {
          REAL earlier[AHEAD];
          UNROLL for (int q = 0; q < AHEAD; ++q) earlier[q] = -out[row + (done + k + q) * n];
          UNROLL for (int q = 0; q < AHEAD; ++q) UNROLL for (int c = 0; c < PANEL; ++c) {
            own[c] = fma(earlier[q], local_tile[(k + q) * PANEL + c], own[c]);
          }
        }
      }

      // Registers cannot be indexed, so each step moves the columns that remain to the front.
      for (int k = 0; k < min(PANEL, n - left); ++k) {
        const int col = left + k;
        const REAL value = own[0];
        if (row < left + PANEL) columns[k * PANEL + ((ID - k) & (PANEL - 1))] = value;
        SYNC;
        const REAL pivot = columns[k * PANEL];
        code = code == 0 && !(pivot > 0) ? col + 1 : code;
        if (row >= col && row < n) {
          const REAL multiplier = -DIVIDE(value, pivot);
          UNROLL for (int c = 1; c < PANEL; ++c) {
            own[c - 1] = fma(multiplier, columns[k * PANEL + c], own[c]);
          }
          const REAL root = sqrt(pivot), scaled = DIVIDE(value, root);
          out[row + col * n] = row < left + PANEL ? 0 : scaled;
          out[col + row * n] = row == col ? root : scaled;
        }
      }
    }
  }

  SYNC;
  for (int row = PANEL + ID; row < n; row += GROUP) {
    for (int col = 0; col < row / PANEL * PANEL; ++col) out[row + col * n] = 0;
  }
  report(code, codes, MEMBER, out, n * n);
}
