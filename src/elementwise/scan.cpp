#include "elementwise/scan.h"

#include "elementwise/reducer.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"

namespace clstats {

Matrix scan(const Matrix& all, const std::string& name) {
  const Matrix x = all.flattened();
  Context& context = x.context();
  const DType type =
      name == "prod" ? context.real_for(x.type()) : promote(x.type(), DType::Integer);
  Matrix out = Matrix::allocate(x.kind().of(type), x.rows(), 1);
  ProgramSpec spec;
  spec.add("elementwise/reductions/" + (name == "min" || name == "max" ? "extreme" : name))
      .add("elementwise/scan")
      .define("X", x.type())
      .define("OUT", type)
      .define("VARIANT", Size{name == "max"});
  const Buffer carry = context.pool().acquire(kStateBytes);
  const BlockShape shape =
      block_shape(context, x.rows(), 1, is_resident(x) ? 2 : 3 * size_of(type));
  for_each_block(x.rows(), 1, shape, [&](Range rows, Range one) {
    const Matrix block = stage(x, rows, one);
    const Size chunk_length =
        std::clamp<Size>(rows.size() / (256 * context.device().compute_units), 16, 4096);
    const Size chunks = ceil_div(rows.size(), chunk_length);
    const Partials parts{context.pool().acquire(chunks * kStateBytes), 1, chunks};
    context.kernel(spec, "reduce_chunks")
        .bind(block.buffer(), block.offset(), rows.size(), rows.begin, chunk_length, parts.states)
        .launch_over(chunks);
    context.kernel(spec, "scan_partials")
        .bind(parts.states, parts.chunks, carry, rows.begin > 0)
        .launch(1);
    write_block(out, rows, one, false, [&](const Matrix& to) {
      context.kernel(spec, "scan")
          .bind(block.buffer(), block.offset(), rows.size(), rows.begin, chunk_length, parts.states,
                to.buffer(), to.offset())
          .launch_over(parts.chunks);
    });
  });
  return out;
}

}  // namespace clstats
