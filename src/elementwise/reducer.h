// The two passes of a parallel reduction, which reduce.cpp and scan.cpp share: partial results of
// chunks, and then a tree over those. A line is a row or a column.
#pragma once

#include <optional>
#include <string>

#include "elementwise/reduce.h"

namespace clstats {

constexpr Size kStateBytes = 32;  // The most that the State of a reduction takes.

// The states of the chunks of each line of a block.
struct Partials {
  Buffer states;
  Size lines, chunks, chunk_length;
};

// The kernels of reduce.cl, and with `scans` of scan.cl, for one reduction. Without `out` its
// result is a long.
class Reducer {
 public:
  Reducer(Context& context, const std::string& name, DType x, std::optional<DType> out, bool na_rm,
          bool scans = false);

  // `first_index` and `index_stride` place the block's columns among all elements.
  Partials partials(const Matrix& block, Margin margin, const Matrix* weights = nullptr,
                    Size first_index = 0, Size index_stride = 0, bool shares_chunks = true) const;

  // `out` is null until the last block.
  void combine(const Partials& parts, const Buffer& carry, bool has_carry, const Buffer& out,
               Size out_offset) const;

  Kernel& kernel(const char* name) const { return program_.kernel(name); }

 private:
  Size team_for(Size length, Size most) const;

  Context& context_;
  bool na_rm_;
  bool teams_;
  FittedProgram program_;
};

}  // namespace clstats
