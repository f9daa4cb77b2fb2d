#include "linalg/batch.h"

#include <algorithm>
#include <string>
#include <vector>

#include "elementwise/lines.h"
#include "runtime/client.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

constexpr int kIllConditioned = -2;
constexpr Size kMostMemberElements = 16 * kMiB;  // Kernels count them in 32 bits.
constexpr Size kBatchMicroTile = 4;              // MICRO in batch/gemm.cl.

// The multiply-adds of one member up to which a single work-group beats the blocked algorithm.
struct BreakEven {
  double gpu, cpu;
};
constexpr BreakEven kCholeskyBreakEven{8e6, 8e7};
constexpr BreakEven kSolveBreakEven{1.2e6, 4e7};
constexpr BreakEven kTrsmBreakEven{6e5, 1.5e7};
constexpr BreakEven kGemmBreakEven{1.6e7, 1e5};

// What keeps a work-item within Quirks::cuts_long_loops.
constexpr double kWorkInShortLoops = 4e3;

// Members run side by side, so the more there are, the larger each may be.
bool suits_groups(const Context& context, BreakEven even, double work, Size count, Size elements) {
  const Device& device = context.device();
  if (work == 0 || elements > kMostMemberElements) return false;
  if (const double forced = client().number("one_group"); forced >= 0) return forced > 0;
  if (device.quirks.cuts_long_loops) return work <= kWorkInShortLoops;
  const bool is_cpu = device.kind == "cpu";
  const Size units = std::max<Size>(1, device.compute_units);
  // On a CPU, larger members would leave the caches.
  const Size at_once = std::min(count, is_cpu ? std::min<Size>(units, 4) : 2 * units);
  return work <= (is_cpu ? even.cpu : even.gpu) * static_cast<double>(at_once);
}

double product_of(Size a, Size b, Size c) {
  return static_cast<double>(a) * static_cast<double>(b) * static_cast<double>(c);
}

// The files of inst/kernels/linalg/batch that follow members.cl.
FittedProgram batch_program(Kind kind, Size group, std::initializer_list<const char*> files,
                            Size panel = 0) {
  const std::string key = std::string("batch ") + *std::rbegin(files) + type_name(kind.type) +
                          std::to_string(group) + " " + std::to_string(panel);
  return kind.context->remembered(key, group, [&](ProgramSpec& spec, Size fitted) {
    spec.add("matrix/batch").add("linalg/batch/members").define("REAL", kind.type);
    if (panel > 0) spec.define("PANEL", std::min(panel, fitted));
    for (const char* file : files) spec.add(std::string("linalg/batch/") + file);
  });
}

FittedProgram cholesky_program(Kind kind, Size order, Size count) {
  if (!shares_tiles(*kind.context)) return batch_program(kind, 1, {"cholesky_serial"});
  if (order <= 64) return batch_program(kind, order <= 32 ? 32 : 64, {"cholesky"}, 16);
  // Large groups finish a member sooner, but more of their work-items are idle.
  const bool fills_device = count > kind.context->device().compute_units;
  return batch_program(kind, fills_device ? 128 : 256, {"cholesky"}, 32);
}

// For the kernels that substitute, whose steps update about this many elements.
Size substitution_group(Context& context, Size order, Size cols) {
  if (!shares_tiles(context)) return 1;
  return order * cols <= 1024 && order <= 32 ? 32 : 256;
}

// A kernel that may fail for a member, with the parameters that members.cl lays out.
struct CheckedJob {
  Kernel& kernel;
  Size group;
  double work;
  Size workspace;  // Elements for each member. If any, they are bound as solve.cl takes them.
  std::function<void(Kernel&)> bind_rest;
};

// The results have the shape of the last operand's members.
BatchResult run_checked(const CheckedJob& job, const std::vector<Batch>& operands,
                        const BatchRequest& request) {
  Context& context = *request.kind.context;
  const Size count = std::max(operands.front().count, operands.back().count);
  const Size element = size_of(request.kind.type), code_bytes = sizeof(cl_int);
  BatchResult result{
      Matrix::allocate(request.kind, operands.back().rows(), operands.back().cols() * count), {}};
  const auto compute = [&](const Chunk& chunk) {
    const Size members = chunk.members.size();
    const Buffer codes = context.pool().acquire(members * code_bytes);
    const Buffer work = context.pool().acquire(members * job.workspace * element);
    chunk.bind(job.kernel).bind_more(codes);
    if (work) job.kernel.bind_more(work, members);
    job.bind_rest(job.kernel);
    chunk.run(job.kernel, members, job.group, job.work);
    if (request.spares) return true;

    std::vector<cl_int> found(members);
    context.read(codes, found.data(), members * code_bytes);
    const auto failed =
        std::find_if(found.begin(), found.end(), [](int code) { return code != 0; });
    if (failed == found.end()) return true;
    const Size member = failed - found.begin();
    result.failure = {chunk.members.begin + member, *failed, 0};
    if (*failed == kIllConditioned) {
      with_type(request.kind.type, [&](auto zero) {
        std::vector<decltype(zero)> rconds(member + 1);
        context.read(work, rconds.data(), (member + 1) * element);
        result.failure->rcond = static_cast<double>(rconds.back());
      });
    }
    return false;
  };
  for_each_chunk(operands, {result.x, count}, code_bytes + job.workspace * element, compute);
  return result;
}

}  // namespace

std::optional<BatchResult> cholesky_batch(const Batch& a, const BatchRequest& request) {
  Context& context = *request.kind.context;
  const Size n = a.rows();
  const double work = product_of(n, n, n) / 6;
  if (!suits_groups(context, kCholeskyBreakEven, work, a.count, n * n)) return {};
  const FittedProgram program = cholesky_program(request.kind, n, a.count);
  const auto bind_rest = [n](Kernel& kernel) { kernel.bind_more(n); };
  return run_checked({program.kernel("cholesky"), program.group, work, 0, bind_rest}, {a}, request);
}

std::optional<BatchResult> solve_batch(const Batch& a, const std::optional<Batch>& b, double tol,
                                       const BatchRequest& request) {
  Context& context = *request.kind.context;
  const Batch& sides = b ? *b : a;
  const Size n = a.rows(), cols = sides.cols();
  const double work = product_of(n, n, n) / 3 + product_of(n, n, cols);
  if (!suits_groups(context, kSolveBreakEven, work, std::max(a.count, sides.count),
                    n * std::max(n, cols))) {
    return {};
  }
  const FittedProgram program = batch_program(
      request.kind, substitution_group(context, n, std::max(n, cols)), {"substitute", "solve"});
  const auto bind_rest = [&](Kernel& kernel) {
    kernel.bind_more(n, cols, !b, Real{request.kind.type, tol});
  };
  return run_checked({program.kernel("solve"), program.group, work, n * (n + 2) + 1, bind_rest},
                     {a, sides}, request);
}

std::optional<BatchResult> trsm_batch(const Batch& t, bool lower, bool transposed, const Batch& b,
                                      const BatchRequest& request) {
  Context& context = *request.kind.context;
  const Size n = t.rows(), cols = b.cols();
  const double work = product_of(n, n, cols) / 2;
  if (!suits_groups(context, kTrsmBreakEven, work, std::max(t.count, b.count), n * cols)) return {};
  const FittedProgram program = batch_program(request.kind, substitution_group(context, n, cols),
                                              {"substitute", "backsolve"});
  const auto bind_rest = [&](Kernel& kernel) { kernel.bind_more(n, cols, lower, transposed); };
  return run_checked({program.kernel("backsolve"), program.group, work, 0, bind_rest}, {t, b},
                     request);
}

Matrix gemm_batch(const Batch& a, bool trans_a, const Batch& b, bool trans_b, Kind kind) {
  const Size rows = trans_a ? a.cols() : a.rows(), depth = trans_a ? a.rows() : a.cols();
  const Size cols = trans_b ? b.rows() : b.cols(), count = std::max(a.count, b.count);
  const Batch out{Matrix::allocate(kind, rows, cols * count), count};
  if (out.x.size() == 0) return out.x;

  const auto by_tiled_loop = [&](const Chunk& chunk) {
    const Batch results{chunk.out, chunk.members.size()};
    for (Size k = 0; k < chunk.members.size(); ++k) {
      gemm_resident({chunk.operands[0].member(k), trans_a}, {chunk.operands[1].member(k), trans_b},
                    results.member(k), 1, 0);
      if (k % 16 != 15) continue;
      kind.context->keep_in_step();
      chunk.report(static_cast<double>(k) / static_cast<double>(chunk.members.size()));
      client().check_interrupt();
    }
    return true;
  };
  const auto by_micro_tiles = [&](const Chunk& chunk) {
    const FittedProgram program = batch_program(kind, 128, {"gemm"});
    const Size items =
        chunk.members.size() * ceil_div(rows, kBatchMicroTile) * ceil_div(cols, kBatchMicroTile);
    Kernel& kernel = chunk.bind(program.kernel("gemm"))
                         .bind_more(chunk.members.size(), rows, cols, depth, trans_a, trans_b);
    chunk.run(kernel, ceil_div(items, program.group), program.group,
              product_of(program.group, kBatchMicroTile * kBatchMicroTile, depth));
    return true;
  };
  // A work-item makes a whole sum, so a long one counts as a large member.
  const double work = product_of(rows, cols, depth);
  const Size items = count * ceil_div(rows, kBatchMicroTile) * ceil_div(cols, kBatchMicroTile);
  const bool is_small = suits_groups(*kind.context, kGemmBreakEven, work, 1, rows * cols) &&
                        depth <= std::max<Size>(256, std::min<Size>(items, 32 * kKiB));
  if (is_small || depth == 0) {
    for_each_chunk({a, b}, out, 0, by_micro_tiles);
  } else {
    for_each_chunk({a, b}, out, 0, by_tiled_loop);
  }
  return out.x;
}

}  // namespace clstats
