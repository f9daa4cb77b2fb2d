#include "matrix/batch.h"

#include "matrix/pipeline.h"
#include "runtime/client.h"

namespace clstats {

Kernel& Chunk::bind(Kernel& kernel) const {
  kernel.bind();
  for (const Batch& operand : operands) {
    const Matrix& x = operand.x;
    kernel.bind_more(x.buffer(), x.offset(), x.leading_dim(),
                     operand.count == 1 ? 0 : operand.cols() * x.leading_dim());
  }
  return kernel.bind_more(out.buffer(), out.offset());
}

void Chunk::report(double share) const {
  if (all == 1) return;
  client().report_progress(
      (static_cast<double>(members.begin) + share * static_cast<double>(members.size())) /
      static_cast<double>(all));
}

void Chunk::run(Kernel& kernel, Size groups, Size group_size, double work) const {
  constexpr double overhead = 1e4;  // A group with little work takes longer than its share.
  kernel.run_paced(groups, group_size, work + overhead, [this](double share) { report(share); });
}

void for_each_chunk(const std::vector<Batch>& operands, const Batch& out, Size scratch,
                    FunctionRef<bool(const Chunk&)> compute) {
  const DType type = out.x.type();
  const auto staged_bytes = [type](const Batch& batch) {
    const bool in_place = is_resident(batch.x) && batch.x.type() == type;
    return in_place ? 0 : batch.rows() * batch.cols() * size_of(type);
  };
  std::vector<Batch> sources = operands;
  Size bytes = scratch + staged_bytes(out);
  for (Batch& source : sources) {
    out.x.context().require_same(source.x.context());
    if (source.count == 1) source.x = stage(source.x, {0, source.rows()}, {0, source.cols()}, type);
    bytes += staged_bytes(source);
  }
  const Size at_once = out.count == 1 ? 1 : block_shape(out.x.context(), 1, out.count, bytes).cols;

  bool goes_on = true;
  for (Size done = 0; done < out.count && goes_on; done += at_once) {
    const Range members = part(done, at_once, out.count);
    std::vector<Batch> staged = sources;
    for (Batch& own : staged) {
      if (own.count == 1) continue;
      own = {stage(own.x, {0, own.rows()}, own.columns(members), type), members.size()};
    }
    write_block(out.x, {0, out.rows()}, out.columns(members), false, [&](const Matrix& block) {
      goes_on = compute({staged, block, members, out.count});
    });
  }
}

}  // namespace clstats
