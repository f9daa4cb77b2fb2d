#include "elementwise/map.h"

#include <unordered_map>

#include "elementwise/expression.h"
#include "matrix/copy.h"

namespace clstats {
namespace {

bool compiles(const Expression& expression, double elements) {
  return expression.repays_build("map", elements) || !expression.is_interpretable();
}

// It is kept, because sending it would wait for the device.
Buffer bytecode_on_device(const Expression& expression) {
  constexpr std::size_t most_kept = 1024;
  static auto* kept = new std::unordered_map<std::string, Buffer>;
  if (kept->size() > most_kept) kept->clear();
  Buffer& buffer = (*kept)[expression.signature()];
  if (!buffer) {
    Bytecode code = expression.bytecode();
    buffer = expression.context().unpooled(&code, sizeof code);
  }
  return buffer;
}

void launch_interpreted(const Expression& expression, const StagedLeaves& staged, const Matrix& out,
                        Size rows) {
  Context& context = out.context();
  const std::string key = std::string("interpreter ") + type_name(expression.interpreter_type());
  Kernel& kernel =
      context
          .remembered(key, 128,
                      [&](ProgramSpec& spec, Size /*group*/) { expression.add_interpreter(spec); })
          .kernel("map");
  const Buffer code = bytecode_on_device(expression);
  kernel.bind(out.buffer(), out.offset(), out.leading_dim(), rows);
  expression.bind(kernel, staged, true).bind_more(code).launch_over(out.size());
}

// `out` is a strided device matrix.
void launch(const Expression& expression, const StagedLeaves& staged, const Matrix& out,
            bool compiled) {
  const bool flat = out.is_contiguous() && staged.lie_flat(out.rows(), out.cols());
  if (!compiled) return launch_interpreted(expression, staged, out, flat ? out.size() : out.rows());

  // A GPU needs several loads in flight, unless the work is long. A CPU's compiler vectorises best
  // over plain work-items.
  const bool is_long = expression.length() > 1 && !expression.is_interpretable();
  const Size items = out.context().device().kind == "cpu" || is_long ? 1 : 4;
  const std::string key = expression.signature() + (flat ? "flat map" : "map");
  const FittedProgram program =
      out.context().remembered(key, 256, [&](ProgramSpec& spec, Size /*group*/) {
        expression.add_source(spec);
        spec.add("elementwise/map").define("FLAT", Size{flat}).define("ITEMS", items);
      });
  Kernel& kernel = program.kernel("map");
  kernel.bind(out.buffer(), out.offset(), out.leading_dim(), out.rows());
  expression.bind(kernel, staged).launch_over(out.size(), program.group, items);
}

void run_blocks(const Expression& expression, const Matrix& out, bool compiled) {
  const Size bytes = expression.staged_bytes() + (is_resident(out) ? 0 : size_of(out.type()));
  // A block that crosses the link both ways starts two sets of threads, so it is made larger.
  const bool returns = !out.on_device() && !out.context().device().shares_host_memory;
  const BlockShape shape =
      block_shape(out.context(), out.rows(), out.cols(), bytes, (returns ? 2 : 1) * kBlockBytes);
  for_each_block(out.rows(), out.cols(), shape, [&](Range rows, Range cols) {
    const StagedLeaves staged = expression.stage(rows, cols);
    write_block(out, rows, cols, false,
                [&](const Matrix& block) { launch(expression, staged, block, compiled); });
  });
}

Matrix run_on_diagonal(const Expression& expression, bool compiled) {
  Matrix value = Matrix::allocate({&expression.context(), Place::Device, expression.type()}, 1, 1);
  run_blocks(expression.on_diagonal(), value, compiled);
  return value;
}

}  // namespace

void evaluate(const Step& step, Size evaluations, const Matrix& out) {
  if (out.size() == 0) return;
  const auto elements = static_cast<double>(out.is_triangle() ? out.storage().count() : out.size());
  Expression expression = Expression::fitted(step, evaluations);
  bool compiled = expression.repays_build("map", elements);
  // A rare function gets a kernel of its own, which serves every chain that it is part of.
  while (!compiled && !step.is_lazy() && !expression.is_interpretable() &&
         expression.length() > 1) {
    expression.settle_rare_step(step);
    expression = Expression::fitted(step, evaluations);
  }
  compiled = compiled || !expression.is_interpretable();

  if (out.is_triangle()) {
    expression.store_lazy_leaves();
    run_blocks(expression.packed(), out.packed(), compiled);
    const Matrix diagonal = run_on_diagonal(expression, compiled);
    out.context().read(diagonal.buffer(), out.storage().diagonal.data(), size_of(out.type()));
  } else {
    run_blocks(expression, out, compiled);
  }
  expression.finish();
}

Matrix evaluate(const Step& step, const Selection& selection) {
  const Expression expression = Expression::fitted(step);
  const StagedLeaves staged = expression.stage(selection);
  Matrix out =
      Matrix::allocate(step.kind().at(Place::Device), selection.rows.size(), selection.cols.size());
  launch(expression, staged, out, compiles(expression, static_cast<double>(out.size())));
  expression.finish();
  return out;
}

Matrix evaluate_diagonal(const Expression& expression) {
  return run_on_diagonal(expression, compiles(expression, 1));
}

Matrix deferred_map(const std::string& name, const std::vector<Matrix>& operands, DType type,
                    Size rows, Size cols) {
  return Step(name, operands, type, rows, cols).result();
}

Matrix map(const std::string& name, const std::vector<Matrix>& operands, DType type, Size rows,
           Size cols) {
  return settle(deferred_map(name, operands, type, rows, cols));
}

void map_into(const std::string& name, const std::vector<Matrix>& operands, DType type,
              const Matrix& out) {
  out.context().require_same(operands.front().context());
  const Function& function = find_function(name);
  const DType work = function.work_type(promote(type, out.type()), out.context());
  write_widening(out, function.result_type(work), [&] {
    Step step(name, operands, work, out.rows(), out.cols());
    step.keep_apart_from(out);
    evaluate(step, 0, out);
  });
}

}  // namespace clstats
