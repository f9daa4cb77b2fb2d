// The steps on vectors in the reductions to tridiagonal and bidiagonal form (LAPACK's latrd and
// labrd). A vector is the first column of its view.

// The sum over `team` work-items that lie `spacing` apart.
INLINE REAL team_sum(REAL value, __local REAL* shared, int member, int team, int spacing) {
  const int id = get_local_id(0);
  shared[id] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int rest = team / 2; rest > 0; rest /= 2) {
    if (member < rest) shared[id] += shared[id + rest * spacing];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return shared[id - member * spacing];
}

// y = a x, or with `subtracts` y = y - a x.
//
// Launch   1-D, `team` work-items for each element of y, laid out so that neighbours read
//          adjacent elements of a.
__kernel IN_GROUPS void gemv(VIEW(a), long rows, long cols, VIEW(x), VIEW(y), int subtracts,
                             long team) {
  __local REAL shared[GROUP];
  const int id = get_local_id(0);
  const int rows_per_group = GROUP / team;
  const bool along_rows = a_col_stride == 1;
  const int member = along_rows ? id % (int)team : id / rows_per_group;
  const long i =
      get_group_id(0) * rows_per_group + (along_rows ? id / (int)team : id % rows_per_group);

  REAL sum = 0;
#pragma unroll 8
  for (long k = member; k < (i < rows ? cols : 0); k += team)
    sum = fma(AT(a, i, k), AT(x, k, 0), sum);
  sum = team_sum(sum, shared, member, team, along_rows ? 1 : rows_per_group);
  if (member == 0 && i < rows) AT(y, i, 0) = subtracts ? AT(y, i, 0) - sum : sum;
}

// Finds the Householder vector u (as larfg, but scaled so that tau is 1) such that (I - u u') x is
// zero after its first element, and stores that element in x.
//
// Launch   One group.
// Edges    If x is such already, u is 0.
__kernel IN_GROUPS void householder_vector(VIEW(x), long length, VIEW(u)) {
  __local REAL shared[GROUP];
  const int id = get_local_id(0);
  const REAL alpha = AT(x, 0, 0);
  REAL below = 0;
#pragma unroll 4
  for (long k = 1 + id; k < length; k += GROUP) below = fma(AT(x, k, 0), AT(x, k, 0), below);
  below = team_sum(below, shared, id, GROUP, 1);
  barrier(CLK_GLOBAL_MEM_FENCE);

  const bool reflects = below > NEGLIGIBLE;
  const REAL beta = reflects ? -copysign(sqrt(fma(alpha, alpha, below)), alpha) : alpha;
  const REAL scale = reflects ? 1 / sqrt(beta * (beta - alpha)) : 0;
#pragma unroll 4
  for (long k = 1 + id; k < length; k += GROUP) AT(u, k, 0) = AT(x, k, 0) * scale;
  if (id == 0) {
    AT(u, 0, 0) = (alpha - beta) * scale;
    AT(x, 0, 0) = beta;
  }
}

// y = y - (y'u / 2) u, so that reflecting a symmetric matrix on both sides subtracts u y' + y u'.
//
// Launch   One group.
__kernel IN_GROUPS void symmetric_correction(VIEW(y), long length, VIEW(u)) {
  __local REAL shared[GROUP];
  const int id = get_local_id(0);
  REAL product = 0;
#pragma unroll 4
  for (long k = id; k < length; k += GROUP) product = fma(AT(y, k, 0), AT(u, k, 0), product);
  product = team_sum(product, shared, id, GROUP, 1);
#pragma unroll 4
  for (long k = id; k < length; k += GROUP)
    AT(y, k, 0) = fma(-product / 2, AT(u, k, 0), AT(y, k, 0));
}
