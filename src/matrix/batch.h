// Batches of matrices, and their passage through the device in chunks of whole members.
#pragma once

#include <vector>

#include "matrix/matrix.h"

namespace clstats {

// `count` members of one shape, side by side, of any type and in either place. Beside a larger
// batch, a single member serves all of the other's.
struct Batch {
  Matrix x;
  Size count;

  Size rows() const { return x.rows(); }
  Size cols() const { return x.cols() / count; }
  Range columns(Range members) const { return {members.begin * cols(), members.end * cols()}; }
  Matrix member(Size k) const { return count == 1 ? x : x.block({0, rows()}, columns({k, k + 1})); }
};

// Some members of each operand, as strided device matrices, and where their results go.
struct Chunk {
  std::vector<Batch> operands;
  Matrix out;
  Range members;
  Size all;

  // Binds the operands and the result, as inst/kernels/matrix/batch.cl lays them out.
  Kernel& bind(Kernel& kernel) const;

  // Reports progress, given the share of this chunk that is done.
  void report(double share) const;

  // Paced launches. `work` counts the multiply-adds of one group.
  void run(Kernel& kernel, Size groups, Size group_size, double work) const;
};

// Has `compute` write the members of a new batch, as many at a time as fit with `scratch` more
// bytes for each, until it returns false. It gets the operands in the type of `out`.
void for_each_chunk(const std::vector<Batch>& operands, const Batch& out, Size scratch,
                    FunctionRef<bool(const Chunk&)> compute);

}  // namespace clstats
