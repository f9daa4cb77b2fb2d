// The tile pipeline: lets an operation that is written against device memory serve matrices in
// host memory, a block at a time (out-of-core tiling, with transfers that overlap computation).
#pragma once

#include <deque>

#include "matrix/matrix.h"

namespace clstats {

// Whether kernels can use x where it is.
inline bool is_resident(const Matrix& x) { return x.on_device() && x.is_strided(); }

// A block of x as a strided device matrix: a view if x is one already, and otherwise a copy.
Matrix stage(const Matrix& x, Range rows, Range cols, DType type);
inline Matrix stage(const Matrix& x, Range rows, Range cols) {
  return stage(x, rows, cols, x.type());
}

// Has `compute` write a block of `out`, through a strided device matrix: itself or a staging copy.
// That starts with the block's values only if `keeps_values`. `out` is new, or has passed the write
// gate.
void write_block(const Matrix& out, Range rows, Range cols, bool keeps_values,
                 FunctionRef<void(const Matrix&)> compute);

// The rows and columns of the blocks to work in, if each element needs `bytes` of device memory.
// They are whole columns where those fit, and take at most `most_bytes`.
struct BlockShape {
  Size rows, cols;
};
inline constexpr Size kBlockBytes = 512 * kMiB;
BlockShape block_shape(Context& context, Size rows, Size cols, Size bytes,
                       Size most_bytes = kBlockBytes);

// Visits the blocks column by column. The user can interrupt between them.
void for_each_block(Size rows, Size cols, BlockShape shape,
                    FunctionRef<void(Range rows, Range cols)> visit);

// Where a kernel puts element (i, j) of a result: at offset + i + j * leading_dim in `buffer`, less
// j (j + 3) / 2 if `packed`.
struct Target {
  Buffer buffer;
  Size offset, leading_dim;
  bool packed;
};

// Collects a new result, block by block. A device result is written in place. For a host result
// each block goes to one of a ring of staging buffers on the device, which the thread pool drains
// while the next is computed.
class ResultWriter {
 public:
  // The staging buffers together take at most `budget` bytes, or what `least` elements each need.
  ResultWriter(Matrix result, Size budget, Size least);

  // The most elements in one block.
  Size capacity() const { return capacity_; }

  // Of a triangle, only the elements below the diagonal are kept.
  Target begin(Range rows, Range cols);
  void commit();

  // Returns when all committed blocks have arrived.
  void finish();

 private:
  struct Staging {
    Buffer buffer;
    ThreadPool::Ticket drained;
  };

  Matrix result_;
  Size capacity_;
  Range rows_, cols_;
  std::deque<Staging> ring_;  // The oldest first.
  ThreadPool threads_;        // Last, so that its threads end before the memory goes.
};

}  // namespace clstats
