// Householder QR of a panel (the job of LAPACK's geqr2). It follows mailbox.cl.
//
// The reflector of column j needs its products with the later columns, below the diagonal. In the
// step before, each group has posted its share of those, and the first group row j too.
//
// Layout   The vector, less its leading 1, replaces the column below the diagonal, and
//          H = I - tau v v'. A team of work-items holds a column of a chunk of rows in registers,
//          where a member has every TEAM-th row. Box 0 is for row j, and box g + 1 is group g's.
// Options  OWN: the rows of a member, a multiple of 4. A chunk has at least PANEL rows.
// Edges    Signs are those of base R. The last row, and a column of zeros, get no reflector.

#define TEAM (GROUP / PANEL)
#define CHUNK (TEAM * OWN)
#define FOR_OWN UNROLL for (int r = 0; r < OWN; ++r)
#define AT_ONCE 4  // Letters in flight.

// A CPU device has teams of one, and moves a chunk in vectors if none of it is left out.
#define IS_WHOLE(from, to) (TEAM == 1 && (from) == 0 && (to) == OWN)

// Sums this member's share of the groups' letters for a column.
INLINE REAL collect(Mail mail, int member, int col, int j, ushort tag) {
  const int groups = get_num_groups(0);
  REAL total = 0;
  for (int first = member; first < groups; first += AT_ONCE * TEAM) {
    Letter letters[AT_ONCE];
    bool complete;
    int attempts = 0;
    do {
      complete = true;
      UNROLL for (int k = 0; k < AT_ONCE; ++k) {
        letters[k] = (ulong)tag << 48;
        if (first + k * TEAM < groups) letters[k] = box_of(mail, first + k * TEAM + 1, j)[col];
      }
      UNROLL for (int k = 0; k < AT_ONCE; ++k) complete &= has_tag(letters[k], tag);
    } while (!complete && keeps_waiting(mail, ++attempts));
    UNROLL for (int k = 0; k < AT_ONCE; ++k) total += value_in(letters[k]);
  }
  return total;
}

INLINE REAL team_sum(__local const REAL* shares) {
  REAL total = shares[0];
  UNROLL for (int m = 1; m < TEAM; ++m) total += shares[m * BOX];
  return total;
}

// Does `steps` columns from `first` on, of which column -1 only prepares.
//
// Launch   1-D, any number of groups. Several steps need one for each chunk.
__kernel IN_GROUPS void qr_panel(__global REAL* a, long offset, long ld, long rows, long panel_cols,
                                 __global REAL* taus, long before, Mail mail, long first_tag,
                                 long steps, long first) {
  __local REAL columns[2][TEAM][OWN + 2] PAIRED;  // j and j + 1.
  __local REAL received[TEAM * BOX], products[TEAM * BOX], top[PANEL];
  const int id = get_local_id(0);
  const int member = id % TEAM, c = id / TEAM;
  const int cols = panel_cols, end = first + steps;
  const bool leads = get_group_id(0) == 0;
  a += offset + c * ld;

  REAL own[OWN];
  int j = first;
  // PoCL miscompiles these loops if they might not be entered.
  do {
    const ushort tag = first_tag + j;
    const int at = max(j, 0);
    // Neighbours read neighbouring letters.
    const int col = id % PANEL;
    const bool posted = j >= 0 && col >= j;
    const Mail row_j = box_of(mail, 0, j) + col;
    const Letter early = posted && id < PANEL ? *row_j : 0;
    received[id / PANEL * BOX + col] = posted ? collect(mail, id / PANEL, col, j, tag) : 0;
    if (id < PANEL) {
      top[id] = value_in(!posted || has_tag(early, tag) ? early : receive(mail, row_j, tag));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const REAL alpha = top[at];
    const REAL square = fma(alpha, alpha, team_sum(received + at));
    const bool reflects = j >= 0 && j < rows - 1 && square > NEGLIGIBLE;
    const REAL diagonal = reflects ? copysign(sqrt(square), (REAL)(alpha < 0 ? 1 : -1)) : alpha;
    const REAL scale = reflects ? 1 / (alpha - diagonal) : 0;
    const REAL tau = reflects ? (diagonal - alpha) / diagonal : 0;
    const REAL weight = c > j ? tau * fma(team_sum(received + c), scale, top[c]) : 0;
    if (leads && member == 0 && j >= 0 && c >= j && c < cols) {
      a[j] = c == j ? diagonal : top[c] - weight;
      if (c == j) taus[before + j] = tau;
    }

    __local REAL* vector = columns[j & 1][member];
    __local REAL* next = columns[~j & 1][member];
    const Mail box = box_of(mail, get_group_id(0) + 1, j + 1);
    REAL sums[4] = {0};
    long chunk = get_group_id(0) * (long)CHUNK;
    do {
      // Of this member's rows, those from `below` on lie below row j, and `count` exist.
      __global REAL* mine = a + chunk + member;
      const int count = c < cols ? (min(rows - chunk, (long)CHUNK) - member + TEAM - 1) / TEAM : 0;
      const int below = chunk == 0 ? (j - member + TEAM) / TEAM : 0;
      if (j == first) {
        if (IS_WHOLE(below, count) && c >= j) {
          FOR_OWN own[r] = mine[r];
        } else {
          FOR_OWN own[r] = c >= j && r >= below && r < count ? mine[r * TEAM] : 0;
        }
        if (c == at) FOR_OWN vector[r] = own[r];
      }
      if (j == first) barrier(CLK_LOCAL_MEM_FENCE);

      const REAL factor = c == j ? scale : -weight * scale;
      if (c == j) FOR_OWN own[r] = 0;
      if (c >= j) FOR_OWN own[r] = fma(vector[r], factor, own[r]);
      if (chunk == 0 && c > j && member == (j + 1) % TEAM) {
        // A choice would become an index, which would move `own` out of the registers.
        REAL value = 0;
        UNROLL for (int r = 0; r * TEAM < PANEL; ++r) value =
            fma((REAL)(r == below), own[r], value);
        post(box_of(mail, 0, j + 1) + c, tag + 1, value, 0);
      }
      if (c == j + 1) {
        const int further = chunk == 0 ? (c - member + TEAM) / TEAM : 0;
        FOR_OWN next[r] = r * TEAM >= PANEL || r >= further ? own[r] : 0;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (c > j && j + 1 < cols) FOR_OWN sums[r % 4] = fma(next[r], own[r], sums[r % 4]);

      if (j == end - 1 && j >= 0 && c >= first) {
        const int changed = chunk == 0 ? (min(c, j) - member + TEAM) / TEAM : 0;
        if (IS_WHOLE(changed, count)) {
          FOR_OWN mine[r] = own[r];
        } else {
          FOR_OWN if (r >= changed && r < count) mine[r * TEAM] = own[r];
        }
      }
    } while ((chunk += get_num_groups(0) * (long)CHUNK) < rows);

    products[member * BOX + c] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < PANEL && id > j) post(box + id, tag + 1, team_sum(products + id), 0);
    barrier(CLK_GLOBAL_MEM_FENCE);  // So a single group never waits.
  } while (++j < end);
}
