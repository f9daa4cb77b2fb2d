// The two passes of a parallel reduction of an expression: partial results of chunks, and then a
// tree over those. A line is a row or a column.
#pragma once

#include <optional>
#include <string>

#include "elementwise/expression.h"
#include "elementwise/reduce.h"

namespace clstats {

constexpr Size kStateBytes = 32;  // The most that the State of a reduction takes.

struct Reduction {
  std::string name;
  DType reduced;             // The type that the elements are widened to.
  std::optional<DType> out;  // Without one, the result is a long.
  bool na_rm;
};

// How the kernel goes through the elements.
enum class Traversal : std::uint8_t {
  Lines,    // Of blocks.
  Wrapped,  // A run of all elements, of leaves that do not lie flat.
  Triangle  // The lines of a triangle.
};

// The states of the chunks of each line of a block.
struct Partials {
  Buffer states;
  Size lines, chunks;
};

// Lines of staged leaves: their columns.
struct Lines {
  StagedLeaves staged;
  Size length, count;
  bool are_contiguous = true;              // Whether neighbours in a line are so in memory.
  Size first_index = 0, index_stride = 0;  // Their place among all elements.
  std::optional<Matrix> weights{};
};

// Where the states of lines wait between blocks, and where their results go after the last.
struct Destination {
  Buffer carry;
  bool has_carry;
  const Matrix* out;  // Null until the last block.
  Size carry_offset = 0;
};

// The kernels of reduce.cl for one reduction.
class Reducer {
 public:
  Reducer(Expression source, Reduction reduction, Traversal traversal = Traversal::Lines);

  const Expression& source() const { return source_; }
  const Reduction& reduction() const { return reduction_; }

  // Both passes.
  void run(const Lines& lines, const Destination& to) const;

  Partials partials(const Lines& lines) const;
  void combine(const Partials& parts, const Destination& to) const;

  // The states of all rows and of the first `width` columns of a triangle of this order, whose
  // stored elements from those columns are staged.
  // They take the memory of the last call's, which must have been no smaller.
  std::pair<Partials, Partials> triangle_partials(const StagedLeaves& staged, Size order,
                                                  Size width, const Matrix& diagonal,
                                                  const std::optional<Matrix>& weights);

 private:
  Size team_for(Size length, Size most) const;
  Size tile_side(Size group) const;
  FittedProgram build(Traversal traversal) const;
  Partials first_pass(const Lines& lines, const Matrix* out) const;

  Expression source_;
  Reduction reduction_;
  Context& context_;
  bool teams_, is_counterpart_;
  FittedProgram program_;
  Buffer row_states_, col_states_;
};

// x as the source of this reduction, which reads `block` elements at a time, and none wider than it
// reduces. A deferred x is fused with it where that pays, and otherwise settled.
Expression reduced_expression(const Matrix& x, const Reduction& reduction, Size block);

// Writes the result for each line of a triangle to `out`, a new column.
void reduce_triangle(const Matrix& x, const Reduction& reduction, const Matrix* weights,
                     const Matrix& out);

}  // namespace clstats
