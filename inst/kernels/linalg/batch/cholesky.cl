// The Cholesky factor R of each member, where a = R' R (LAPACK's potrf), left-looking by panels. It
// follows members.cl.
//
// The work is on the lower triangle, so that neighbouring work-items read adjacent addresses, and
// without roots: column k is that of R' times the root of its pivot. A work-item keeps one row of a
// panel in registers.
//
// Options  PANEL: the columns of a panel, a power of two from the root of GROUP to GROUP.

#define AHEAD (PANEL < 8 ? PANEL : 8)  // Loads in flight.

// The columns of a square tile in which a work-item has the element of row ID % PANEL.
#define FOR_TILE(c)                                                       \
  UNROLL for (int pass = 0, c = ID / PANEL; pass < PANEL * PANEL / GROUP; \
              ++pass, c += GROUP / PANEL)

// Scales the columns that the factorisation has left, and moves them across the diagonal.
INLINE void to_upper_factor(__global REAL* out, int n, __local REAL* local_tile) {
  const int lane = ID % PANEL;
  for (int left = 0; left < n; left += PANEL) {
    REAL root = 1;
    for (int top = left; top < n; top += PANEL) {
      // The exclusive or spreads both a row and a column of the tile over all banks.
      SYNC;
      FOR_TILE(c) {
        const bool inside = left + c <= top + lane && top + lane < n;
        local_tile[c * PANEL + (lane ^ c)] = inside ? out[top + lane + (left + c) * n] : 1;
      }
      SYNC;
      if (top == left) root = sqrt(local_tile[lane * PANEL]);
      FOR_TILE(c) {
        const int row = left + lane, col = top + c;
        const REAL scaled = DIVIDE(local_tile[lane * PANEL + (c ^ lane)], root);
        if (row < n && col < n) out[row + col * n] = row < col ? scaled : row == col ? root : 0;
        if (top > left && top + lane < n) out[top + lane + (left + c) * n] = 0;
      }
    }
  }
}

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
        FOR_TILE(k) {
          __global const REAL* column = out + (done + k) * n;
          local_tile[k * PANEL + ID % PANEL] =
              -DIVIDE(column[min(left + ID % PANEL, n - 1)], column[done + k]);
        }
        SYNC;
        for (int k = 0; k < (row < n ? PANEL : 0); k += AHEAD) {
          REAL earlier[AHEAD];
          UNROLL for (int q = 0; q < AHEAD; ++q) earlier[q] = out[row + (done + k + q) * n];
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
          out[row + col * n] = value;
        }
      }
    }
  }
  to_upper_factor(out, n, local_tile);
  report(code, codes + MEMBER, out, n * n);
}
