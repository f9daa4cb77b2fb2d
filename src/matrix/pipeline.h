// The tile pipeline: lets an operation that is written against device memory serve matrices in
// host memory, a block at a time.
#pragma once

#include <deque>

#include "matrix/matrix.h"

namespace clstats {

// A block of x as a strided device matrix: a view if x is one already, and otherwise a copy.
Matrix stage(const Matrix& x, Range rows, Range cols);

// Where a kernel puts element (i, j) of a result: at offset + i + j * stride in `buffer`, less
// j (j + 3) / 2 if `packed`.
struct Target {
  Buffer buffer;
  Size offset, stride;
  bool packed;
};

// Collects a new result, block by block. A device result is written in place. For a host result
// each block goes to a band of device memory, which threads drain while the next is computed.
class ResultWriter {
 public:
  // The bands together take at most `budget` bytes, or what `least` elements each need.
  ResultWriter(Matrix result, Size budget, Size least);

  // The most elements in one block.
  Size capacity() const { return capacity_; }

  // Of a triangle, only the elements below the diagonal are kept.
  Target begin(Range rows, Range cols);
  void commit();

  // Returns when all committed blocks have arrived.
  void finish();

 private:
  struct Band {
    Buffer buffer;
    Workers::Ticket drained;
  };

  Matrix result_;
  Size capacity_;
  Range rows_, cols_;
  std::deque<Band> bands_;  // The oldest first.
  Workers workers_;         // Last, so that its threads end before the memory goes.
};

}  // namespace clstats
