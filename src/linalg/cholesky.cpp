#include "linalg/cholesky.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "elementwise/transpose.h"
#include "linalg/look_ahead.h"
#include "linalg/strided_view.h"
#include "linalg/trsm.h"
#include "linalg/utils.h"
#include "runtime/client.h"

namespace clstats {
namespace {

constexpr double kCholeskyColumnSeconds = 2e-6;  // On a GPU, with the updates within a block.

class RecursiveCholesky {
 public:
  explicit RecursiveCholesky(const Matrix& a)
      : a_(a), context_(a.context()), info_(context_.upload(std::vector<cl_uint>(1))) {}

  // A panel is one launch, which suits a GPU. Returns false if this device is not to do that.
  // With `mirrors` the result is L', with zeros below it.
  bool run_by_panels(bool mirrors) const;

  // A panel is a diagonal block, and then a triangular solve.
  void run_by_blocks() const;

  Size failed_minor() const {
    cl_uint order = 0;
    context_.read(info_, &order, sizeof order);
    return order;
  }

 private:
  void factor(Range cols, Size width, Size outer,
              const std::function<void(Range)>& factor_panel) const;

  const Matrix& a_;
  Context& context_;
  Buffer info_;
};

// Factors these columns from the diagonal down, in panels of `width` within blocks of `outer`.
void RecursiveCholesky::factor(Range cols, Size width, Size outer,
                               const std::function<void(Range)>& factor_panel) const {
  if (cols.size() <= width) return factor_panel(cols);
  const auto block_from = [&](Size first) {
    const Size rest = cols.end - first;
    return Range{first, first + (rest > width ? split_point(rest, width, outer) : rest)};
  };
  Range done = block_from(cols.begin);
  factor(done, width, outer, factor_panel);
  while (done.end < cols.end) {
    const Range next = block_from(done.end);
    const auto update = [&](Range some) {
      const Range below{some.begin, a_.rows()};
      gemm_trailing({a_.block(below, done)}, {a_.block(some, done), true}, a_.block(below, some),
                    -1, 1, Part::Lower);
    };
    const Size mean_height = a_.rows() - (next.end + cols.end) / 2;
    update_and_factor(a_, {next, 0, kCholeskyColumnSeconds}, cols.end,
                      2 * static_cast<double>(mean_height * done.size()), update,
                      [&] { factor(next, width, outer, factor_panel); });
    if (done.size() == outer) checkpoint(context_, done.end, a_.cols());
    done = next;
  }
}

void RecursiveCholesky::run_by_blocks() const {
  const TriangularSolver solver(a_);
  const Size largest = context_.device().local_memory >= 40 * kKiB ? 64 : 32;
  const FittedProgram program = context_.fit_groups(256, [&](Size group) {
    return linalg_program(a_, "cholesky").define("BLOCK", std::min(group, largest));
  });
  factor({0, a_.cols()}, std::min(program.group, largest), 2 * kOuterBlock, [&](Range cols) {
    bind_views(program.kernel("cholesky_block"), StridedView(a_).block(cols, cols), cols.size(),
               cols.begin, info_)
        .launch_groups(1, program.group);
    solver.solve({{a_.block(cols, cols)}, true}, {a_.block({cols.end, a_.rows()}, cols), true});
  });
}

bool RecursiveCholesky::run_by_panels(bool mirrors) const {
  if (context_.device().kind == "cpu" && client().string("form") != "portable") return false;
  const auto width_for = [](Size group) { return std::clamp<Size>(group / 2, 8, 64); };
  const FittedProgram program = context_.fit_groups(128, [&](Size group) {
    return linalg_program(a_, "strips")
        .add("linalg/cholesky_panel")
        .define("PANEL", width_for(group));
  });
  const Size n = a_.rows(), width = width_for(program.group);
  if (width >= program.group) return false;

  const Matrix blocks = Matrix::allocate(a_.kind(), width, n);
  factor({0, n}, width, 8 * kOuterBlock, [&](Range cols) {
    program.kernel("cholesky_panel")
        .bind(a_.buffer(), a_.offset(), a_.leading_dim(), cols.begin, n - cols.begin, cols.size(),
              blocks.buffer(), mirrors, info_)
        .launch_groups(std::max<Size>(1, ceil_div(n - cols.end, program.group - width)),
                       program.group);
  });
  program.kernel("place_blocks")
      .bind(a_.buffer(), a_.offset(), a_.leading_dim(), n, blocks.buffer(), mirrors)
      .launch_groups(n, program.group);
  return true;
}

}  // namespace

Size cholesky(const Matrix& a) {
  if (a.size() == 0) return 0;
  const RecursiveCholesky factorisation(a);
  if (!factorisation.run_by_panels(false)) factorisation.run_by_blocks();
  return factorisation.failed_minor();
}

UpperCholesky upper_cholesky(const Matrix& a) {
  if (a.size() == 0) return {a, 0};
  const RecursiveCholesky factorisation(a);
  if (factorisation.run_by_panels(true)) return {a, factorisation.failed_minor()};
  factorisation.run_by_blocks();
  const Matrix r = transpose(a);
  keep_triangle(r, false, false);
  return {r, factorisation.failed_minor()};
}

}  // namespace clstats
