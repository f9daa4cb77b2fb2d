#include "linalg/lu.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "linalg/look_ahead.h"
#include "linalg/mailbox.h"
#include "linalg/trsm.h"
#include "linalg/utils.h"
#include "matrix/copy.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMovesPerItem = 8;
constexpr Size kProbes = 4;

// As in lu.cl.
struct Interchange {
  cl_int pivot_position, pivot_row, position;
};

Size lu_panel_width(const Device& device, Size group) {
  return std::clamp<Size>(group / 2, 1, device.kind == "cpu" ? 8 : 32);
}

FittedProgram lu_program(const Matrix& a, bool with_ptx) {
  const Device& device = a.context().device();
  const bool is_nvidia = compute_capability(device.architecture) > 0;
  return a.context().fit_groups(is_nvidia ? 256 : 64, [&](Size group) {
    if (group < 2) {
      throw Error(ErrorKind::Device,
                  text("The device (", device.name, ") has work-groups of one item, ",
                       "and elimination needs two. Choose another device with setContext()."));
    }
    return panel_program(a, "linalg/scrambled", lu_panel_width(device, group))
        .add("linalg/lu")
        .define("MOVES", kMovesPerItem)
        .define("WARP_MAXIMA", Size{with_ptx && group >= 32});
  });
}

FittedProgram lu_program(const Matrix& a) {
  const bool has_warp_maxima = compute_capability(a.context().device().architecture) >= 80;
  return with_ptx_if_it_builds(a.context(), "lu", has_warp_maxima,
                               [&a](bool with_ptx) { return lu_program(a, with_ptx); });
}

class RecursiveLu {
 public:
  explicit RecursiveLu(const Matrix& a)
      : a_(a),
        context_(a.context()),
        program_(lu_program(a)),
        panel_width_(lu_panel_width(context_.device(), program_.group)),
        positions_(context_.pool().acquire(a.rows() * Size{sizeof(cl_int)})),
        interchanges_(context_.pool().acquire(a.rows() * Size{sizeof(Interchange)})),
        mailboxes_(context_, groups_from(0), panel_width_) {}

  RowPermutation run();

 private:
  Size groups_from(Size row) const { return ceil_div(a_.rows() - row, program_.group); }
  void factor_block(Range cols);
  void factor(Range cols, Range block);
  void permute_outside(Range block, RowPermutation& so_far);
  void update(Range done, Range cols);

  const Matrix& a_;
  Context& context_;
  FittedProgram program_;
  Size panel_width_;
  Buffer positions_, interchanges_;
  Mailboxes mailboxes_;
  std::optional<TriangularSolver> solver_;
  std::optional<Matrix> saved_;
};

// Interchanges the rows of the other columns as those of this block have been.
void RecursiveLu::permute_outside(Range block, RowPermutation& so_far) {
  std::vector<Interchange> found(block.end);
  context_.read(interchanges_, found.data(), block.end * Size{sizeof(Interchange)});
  const Size at_once = kMovesPerItem * program_.group / 2;
  std::vector<cl_int> sources(a_.rows());
  for (Size first = block.begin; first < block.end; first += at_once) {
    std::iota(sources.begin(), sources.end(), 0);
    for (Size row = first; row < std::min(first + at_once, block.end); ++row) {
      const Size other = found[row].pivot_position;
      std::swap(sources[row], sources[other]);
      std::swap(so_far.order[row], so_far.order[other]);
      so_far.odd ^= other != row;
    }
    std::vector<cl_int> moves;
    for (auto row = static_cast<cl_int>(first); row < a_.rows(); ++row) {
      if (sources[row] != row) moves.insert(moves.end(), {sources[row], row});
    }
    if (moves.empty() || block.size() == a_.cols()) continue;
    const Buffer on_device = context_.upload(moves);
    program_.kernel("permute_rows")
        .bind(a_.buffer(), a_.offset(), a_.leading_dim(), block.begin, block.end, on_device,
              static_cast<Size>(moves.size() / 2))
        .launch_groups(a_.cols() - block.size(), program_.group);
  }
}

// Eliminates the columns `done` from `cols`, whose rows have been interchanged.
void RecursiveLu::update(Range done, Range cols) {
  if (cols.size() == 0) return;
  if (!solver_) solver_.emplace(a_);
  const Range below{done.end, a_.rows()};
  solver_->solve({{a_.block(done, done)}, true, true}, {a_.block(done, cols)});
  gemm_trailing({a_.block(below, done)}, {a_.block(done, cols)}, a_.block(below, cols), -1, 1);
}

// Factors these columns from the diagonal down, and interchanges rows in all those of the block.
void RecursiveLu::factor(Range cols, Range block) {
  if (cols.size() > panel_width_) {
    const Range left{cols.begin, cols.begin + split_point(cols.size(), panel_width_, cols.size())};
    factor(left, block);
    update(left, {left.end, cols.end});
    return factor({left.end, cols.end}, block);
  }
  Kernel& panel = program_.kernel("lu_panel")
                      .bind(a_.buffer(), a_.offset(), a_.leading_dim(), cols.begin,
                            a_.rows() - cols.begin, cols.size(), positions_, interchanges_);
  mailboxes_.run(panel, cols.size(), groups_from(cols.begin), program_.group);
  const Matrix moved = a_.block({cols.begin, a_.rows()}, block);
  program_.kernel("interchange_rows")
      .bind(moved.buffer(), moved.offset(), moved.leading_dim(), moved.cols(), cols.begin,
            cols.size(), interchanges_, mailboxes_.buffer())
      .launch_groups(ceil_div(moved.cols() * 2 * panel_width_, program_.group), program_.group);
}

// The same, with a copy to start again from if the groups wait for each other in vain.
void RecursiveLu::factor_block(Range cols) {
  const Matrix block = a_.block({cols.begin, a_.rows()}, cols);
  const bool may_wait = mailboxes_.would_wait(groups_from(cols.end - 1), groups_from(cols.begin));
  if (may_wait && !saved_) {
    const Size bytes = block.size() * size_of(a_.type());
    if (context_.pool().room(2 * bytes) < 2 * bytes) {
      mailboxes_.stop_waiting();
      return factor(cols, cols);
    }
    saved_ = Matrix::allocate(a_.kind(), block.rows(), block.cols());
  }
  const auto saved = [&] { return saved_->block({0, block.rows()}, {0, block.cols()}); };
  if (may_wait) overwrite(saved(), block);
  factor(cols, cols);
  if (!mailboxes_.gave_up()) return;
  overwrite(block, saved());
  factor(cols, cols);
}

RowPermutation RecursiveLu::run() {
  const Size n = a_.rows();
  RowPermutation out{std::vector<int>(n), false};
  std::iota(out.order.begin(), out.order.end(), 0);
  const Size widest = (context_.device().kind == "cpu" ? 2 : 4) * kOuterBlock;
  const Size width = n > panel_width_ ? split_point(n + 1, panel_width_, widest) : n;
  Range done = part(0, width, n);
  factor_block(done);
  permute_outside(done, out);
  while (done.end < n) {
    const Range next = part(done.end, width, n);
    update_and_factor(
        a_, {next, groups_from(next.begin), kColumnSeconds}, n,
        2 * static_cast<double>((n - done.end) * width), [&](Range cols) { update(done, cols); },
        [&] { factor_block(next); });
    permute_outside(next, out);
    checkpoint(context_, done.end, n);
    done = next;
  }
  return out;
}

}  // namespace

RowPermutation lu(const Matrix& a) {
  return a.rows() == 0 ? RowPermutation{{}, false} : RecursiveLu(a).run();
}

Matrix sides_with_probes(const Matrix& factors, const std::vector<int>& order,
                         const std::optional<Matrix>& b, double probe_size) {
  const Matrix given = b ? strided_as(*b, factors.kind()) : factors;
  Matrix out = Matrix::allocate(factors.kind(), given.rows(), given.cols() + kProbes);
  const Buffer rows = factors.context().upload(order);
  lu_program(factors)
      .kernel("gather_sides")
      .bind(out.buffer(), out.rows(), given.cols(), rows, b ? given.buffer() : Buffer(),
            given.offset(), given.leading_dim(), Real{out.type(), probe_size})
      .launch_over(out.size());
  return out;
}

}  // namespace clstats
