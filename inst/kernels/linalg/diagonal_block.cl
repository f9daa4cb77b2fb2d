// How a work-group shares out a diagonal block, in trsm.cl and cholesky.cl.
//
// Options  BLOCK: the largest order of a block, which divides GROUP. A work-item serves row
//          id % BLOCK, in the columns of its team, id / BLOCK.

#define TEAMS (GROUP / BLOCK)
#define COLS_PER_TEAM (BLOCK / TEAMS)
#define FOR_TEAM_COLS UNROLL for (int q = 0, c = team; q < COLS_PER_TEAM; ++q, c += TEAMS)
