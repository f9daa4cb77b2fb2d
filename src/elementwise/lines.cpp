#include "elementwise/lines.h"

#include <algorithm>

#include "elementwise/transpose.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"

namespace clstats {

Matrix stage_lines(const Matrix& lines, Range along, Range chosen) {
  const Matrix block = lines.block(along, chosen);
  const Kind kind = lines.kind().at(Place::Device);
  const bool across = block.rows() > 1 && block.cols() > 1 && block.is_regular() &&
                      !block.is_strided() && block.transposed().is_strided();
  return across ? transpose(strided_as(block.transposed(), kind))
                : contiguous(strided_as(block, kind));
}

void for_each_batch(const Matrix& lines, Size bytes, FunctionRef<void(Range)> visit) {
  if (lines.size() == 0) return;
  const Size fitting = block_shape(lines.context(), lines.cols(), 1, bytes).rows;
  // Equal batches reuse each other's buffers.
  const Size batch = ceil_div(lines.cols(), ceil_div(lines.cols(), fitting));
  for_each_block(lines.cols(), 1, {batch, 1}, [&](Range chosen, Range /*one*/) { visit(chosen); });
}

bool shares_tiles(const Context& context) {
  return context.device().kind != "cpu" || client().string("form") == "portable";
}

bool has_volta_ptx(const Context& context) {
  return compute_capability(context.device().architecture) >= 70 &&
         client().string("form") != "portable";
}

}  // namespace clstats
