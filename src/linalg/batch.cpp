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
constexpr Size kCodeBytes = sizeof(cl_int);
constexpr Size kFewCodes = 4096;                 // As quickly read as a flag is cleared.
constexpr Size kMembersToFillUnit = 128;         // With one work-item each.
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

// How work-items are dealt out: `group` of them to a member, or if `alone` one.
struct Teams {
  Size group;
  bool alone;
};

// `shared` is the group for members that are too large, or too few, to take one work-item each.
Teams choose_teams(const Context& context, bool is_tiny, Size count, Size shared) {
  if (!shares_tiles(context)) return {1, true};
  if (is_tiny && count >= kMembersToFillUnit * context.device().compute_units) return {64, true};
  return {shared, false};
}

bool fills_device(const Context& context, Size count) {
  return count > context.device().compute_units;
}

// For the kernels that substitute, in matrices of `order` by `cols`.
Teams substitution_teams(const Context& context, Size order, Size cols, Size count) {
  const Size most = fills_device(context, count / 8) ? 64 * 64 : 32 * 32;
  return choose_teams(context, order <= 8 && order * cols <= 16, count,
                      order * cols <= most && order * order <= most ? 32 : 256);
}

// A kernel that may fail for a member, with the parameters that members.cl lays out.
struct CheckedJob {
  std::vector<const char*> files;  // Of inst/kernels/linalg/batch.
  const char* kernel;
  Teams teams;
  Size rows, cols;  // Of a member's result.
  double work;
  Size workspace = 0;  // Elements for each member. If any, they are bound after the results.
  Size panel = 1;
};

FittedProgram program_for(const CheckedJob& job, Kind kind) {
  const std::string key = std::string("batch ") + job.files.back() + type_name(kind.type) +
                          std::to_string(job.teams.group) + (job.teams.alone ? " " : ",") +
                          std::to_string(job.panel);
  return kind.context->remembered(key, job.teams.group, [&](ProgramSpec& spec, Size group) {
    spec.add("matrix/batch").add("linalg/scrambled").add("linalg/batch/members");
    spec.define("REAL", kind.type);
    spec.define("TEAM", job.teams.alone ? 1 : group).define("PANEL", std::min(job.panel, group));
    for (const char* file : job.files) spec.add(std::string("linalg/batch/") + file);
  });
}

template <typename T>
T read_element(Context& context, const Buffer& buffer, Size position) {
  std::vector<T> leading(position + 1);
  context.read(buffer, leading.data(), (position + 1) * static_cast<Size>(sizeof(T)));
  return leading.back();
}

// `codes` starts with the flag, which can be trusted only if it was `cleared`.
std::optional<MemberFailure> first_failure(Kind kind, const Buffer& codes, Size members,
                                           bool cleared, const Buffer& work) {
  Context& context = *kind.context;
  if (cleared && read_element<cl_int>(context, codes, 0) == 0) return {};
  std::vector<cl_int> found(1 + members);
  context.read(codes, found.data(), (1 + members) * kCodeBytes);
  for (Size member = 0; member < members; ++member) {
    const int code = found[1 + member];
    if (code == 0) continue;
    if (code != kIllConditioned) return {{member, code, 0}};
    return {{member, code,
             kind.type == DType::Double ? read_element<double>(context, work, member)
                                        : read_element<float>(context, work, member)}};
  }
  return {};
}

BatchResult run_checked(const CheckedJob& job, const std::vector<Batch>& operands,
                        const BatchRequest& request,
                        const std::function<void(Kernel&)>& bind_rest) {
  Context& context = *request.kind.context;
  const Size count = std::max(operands.front().count, operands.back().count);
  const Size work_bytes = job.workspace * size_of(request.kind.type);
  BatchResult result{Matrix::allocate(request.kind, job.rows, job.cols * count), {}};
  const FittedProgram program = program_for(job, request.kind);
  const Size per_group = job.teams.alone ? program.group : 1;
  for_each_chunk(operands, {result.x, count}, 2 * kCodeBytes + work_bytes, [&](const Chunk& chunk) {
    const Size members = chunk.members.size();
    const Buffer codes = context.pool().acquire((1 + members) * kCodeBytes);
    const Buffer work = context.pool().acquire(members * work_bytes);
    const bool clears = !request.spares && members > kFewCodes;
    const cl_int zero = 0;
    if (clears) context.write(codes, &zero, kCodeBytes);

    Kernel& kernel = chunk.bind(program.kernel(job.kernel)).bind_more(codes, members);
    if (work) kernel.bind_more(work);
    bind_rest(kernel);
    chunk.run(kernel, ceil_div(members, per_group), program.group,
              job.work * static_cast<double>(per_group));
    if (!request.spares) result.failure = first_failure(request.kind, codes, members, clears, work);
    if (result.failure) result.failure->member += chunk.members.begin;
    return !result.failure;
  });
  return result;
}

// For a kernel of solve.cl. Nothing if the members are too large.
std::optional<CheckedJob> lu_job(const Context& context, const char* kernel, Size n, Size cols,
                                 Size count) {
  const double work = product_of(n, n, n) / 3 + product_of(n, n, cols);
  if (!suits_groups(context, kSolveBreakEven, work, count, n * std::max(n, cols))) return {};
  const Teams teams = substitution_teams(context, n, cols, count);
  return {{{"substitute", "solve"}, kernel, teams, n, cols, work, n * (n + 3) + 1}};
}

}  // namespace

std::optional<BatchResult> cholesky_batch(const Batch& a, const BatchRequest& request) {
  const Context& context = *request.kind.context;
  const Size n = a.rows();
  const double work = product_of(n, n, n) / 6;
  if (!suits_groups(context, kCholeskyBreakEven, work, a.count, n * n)) return {};
  // Large groups finish a member sooner, but more of their work-items are idle.
  const Size shared = n <= 32 ? 32 : n <= 64 ? 64 : fills_device(context, a.count) ? 128 : 256;
  const Teams teams = choose_teams(context, n <= 6, a.count, shared);
  const char* file = teams.alone ? "cholesky_serial" : "cholesky";
  const Size panel = teams.alone ? 1 : n <= 64 ? 16 : 32;
  return run_checked({{file}, "cholesky", teams, n, n, work, 0, panel}, {a}, request,
                     [n](Kernel& kernel) { kernel.bind_more(n); });
}

std::optional<BatchResult> solve_batch(const Batch& a, const std::optional<Batch>& b, double tol,
                                       const BatchRequest& request) {
  const Batch& sides = b ? *b : a;
  const auto job = lu_job(*request.kind.context, "solve", a.rows(), sides.cols(),
                          std::max(a.count, sides.count));
  if (!job || sides.cols() == 0) return {};
  return run_checked(*job, {a, sides}, request, [&](Kernel& kernel) {
    kernel.bind_more(a.rows(), sides.cols(), !b, Real{request.kind.type, tol});
  });
}

std::optional<BatchResult> pivots_batch(const Batch& a, const BatchRequest& request) {
  auto job = lu_job(*request.kind.context, "pivots", a.rows(), 1, a.count);
  if (!job) return {};
  ++job->rows;
  return run_checked(*job, {a}, request, [&](Kernel& kernel) { kernel.bind_more(a.rows()); });
}

std::optional<BatchResult> trsm_batch(const Batch& t, bool lower, bool transposed, const Batch& b,
                                      const BatchRequest& request) {
  const Context& context = *request.kind.context;
  const Size n = t.rows(), cols = b.cols(), count = std::max(t.count, b.count);
  const double work = product_of(n, n, cols) / 2;
  if (!suits_groups(context, kTrsmBreakEven, work, count, n * cols)) return {};
  const Teams teams = substitution_teams(context, n, cols, count);
  return run_checked({{"substitute", "backsolve"}, "backsolve", teams, n, cols, work}, {t, b},
                     request,
                     [&](Kernel& kernel) { kernel.bind_more(n, cols, lower, transposed); });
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
    const FittedProgram program = kind.context->fit_groups(
        128, ProgramSpec().add("matrix/batch").add("linalg/batch/gemm").define("REAL", kind.type));
    const Size items =
        chunk.members.size() * ceil_div(rows, kBatchMicroTile) * ceil_div(cols, kBatchMicroTile);
    Kernel& kernel = chunk.bind(program.kernel("gemm"))
                         .bind_more(chunk.members.size(), rows, cols, depth, trans_a, trans_b);
    chunk.run(kernel, ceil_div(items, program.group), program.group,
              product_of(program.group, kBatchMicroTile * kBatchMicroTile, depth));
    return true;
  };
  // A work-item makes a whole sum, which must not take longer than a launch for each member would.
  const double work = product_of(rows, cols, depth);
  const bool is_small = suits_groups(*kind.context, kGemmBreakEven, work, 1, rows * cols) &&
                        depth <= std::max<Size>(256, 32 * std::min(count, kKiB));
  if (is_small || depth == 0) {
    for_each_chunk({a, b}, out, 0, by_micro_tiles);
  } else {
    for_each_chunk({a, b}, out, 0, by_tiled_loop);
  }
  return out.x;
}

}  // namespace clstats
