#include "elementwise/which.h"

#include <numeric>

#include "matrix/pipeline.h"
#include "runtime/host_memory.h"

namespace clstats {

std::vector<Size> which(const Matrix& x, bool keeps_na) {
  constexpr Size chunk_length = 1024;
  constexpr Size word = sizeof(cl_int);
  const Matrix flags = x.flattened();
  Context& context = x.context();
  std::vector<Size> positions;
  const BlockShape shape = block_shape(context, flags.rows(), 1, 2 * word);
  for_each_block(flags.rows(), 1, shape, [&](Range rows, Range one) {
    const Matrix block = stage(flags, rows, one);
    const Size chunks = ceil_div(rows.size(), chunk_length);
    const Buffer counts = context.pool().acquire(chunks * word);
    const auto run = [&](const Buffer& out) {
      context.kernel(ProgramSpec().add("elementwise/which"), "which")
          .bind(block.buffer(), block.offset(), rows.size(), chunk_length, keeps_na, counts, out)
          .launch_over(chunks);
    };
    run(nullptr);
    std::vector<cl_uint> starts(chunks + 1);
    context.read(counts, starts.data() + 1, chunks * word);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const Size count = starts.back();
    if (count == 0) return;

    require_host_memory(static_cast<double>(positions.size() + count) * 3 * sizeof(Size),
                        "The list of positions", "Work on a part at a time.");
    const Buffer out = context.pool().acquire(count * word);
    context.write(counts, starts.data(), chunks * word);
    run(out);
    std::vector<cl_int> found(count);
    context.read(out, found.data(), count * word);
    for (const cl_int index : found) positions.push_back(index < 0 ? -1 : rows.begin + index);
  });
  return positions;
}

}  // namespace clstats
