#include "linalg/lu.h"

#include <algorithm>
#include <numeric>

#include "linalg/strided_view.h"
#include "linalg/trsm.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kCandidateBytes = 16;
constexpr Size kIndexBytes = sizeof(cl_int);

// OpenCL does not promise that work-groups run at the same time. NVIDIA's do, while there are no
// more of them than compute units.
bool groups_can_wait(const Device& device) { return device.architecture.rfind("nvidia", 0) == 0; }

class Eliminator {
 public:
  explicit Eliminator(const Matrix& a)
      : a_(a),
        context_(a.context()),
        waits_(groups_can_wait(context_.device())),
        group_(context_.device().group_up_to(waits_ ? 256 : 64)),
        width_(std::clamp<Size>(group_ / 2, 1, context_.device().kind == "cpu" ? 8 : 32)),
        spec_(
            factor_program(a, "lu", group_).define("PANEL", width_).define("WAITS", Size{waits_})),
        places_(context_.pool().acquire(a.rows() * kIndexBytes)),
        offers_(context_.pool().acquire(2 * groups_for(a.rows()) *
                                        (kCandidateBytes + width_ * size_of(a.type())))),
        marks_(context_.upload(std::vector<cl_int>(groups_for(a.rows())))),
        pivot_rows_(context_.pool().acquire(width_ * kIndexBytes)),
        swaps_(context_.pool().acquire(a.rows() * kIndexBytes)) {}

  // Factors these columns from the diagonal down, and exchanges rows in all columns.
  void factor(Range cols) const;

  const Buffer& swaps() const { return swaps_; }

 private:
  Size groups_for(Size rows) const { return ceil_div(rows, group_); }
  void factor_panel(Range cols) const;

  const Matrix& a_;
  Context& context_;
  bool waits_;
  Size group_, width_;
  ProgramSpec spec_;
  Buffer places_, offers_, marks_, pivot_rows_, swaps_;
};

void Eliminator::factor_panel(Range cols) const {
  const Range rows{cols.begin, a_.rows()};
  const Size groups = groups_for(rows.size());
  const Size steps = groups <= (waits_ ? context_.device().compute_units : 1) ? cols.size() + 1 : 1;
  Kernel& eliminate =
      bind_grids(context_.kernel(spec_, "eliminate"), Grid(a_).block(rows, cols), rows.size(),
                 cols.size(), places_, offers_, marks_, pivot_rows_, swaps_, cols.begin, steps);
  for (Size j = -1; j < cols.size(); j += steps) eliminate.step(j).launch_groups(groups, group_);
  bind_grids(context_.kernel(spec_, "move_rows"), Grid(a_).block(rows, {0, a_.cols()}), a_.cols(),
             cols.size(), places_, pivot_rows_)
      .launch_groups(ceil_div(a_.cols() * 2 * width_, group_), group_);
}

void Eliminator::factor(Range cols) const {
  while (cols.size() > width_) {
    const Range left{cols.begin, cols.begin + split_point(cols.size(), width_, 2 * kOuterBlock)};
    const Range below{left.end, a_.rows()};
    cols.begin = left.end;
    factor(left);
    solve_triangle({{a_.block(left, left)}, true, true}, {a_.block(left, cols)});
    gemm_resident({a_.block(below, left)}, {a_.block(left, cols)}, a_.block(below, cols), -1, 1);
    if (left.size() == 2 * kOuterBlock) pause_after(context_, left.end, a_.cols());
  }
  factor_panel(cols);
}

}  // namespace

Exchanges lu(const Matrix& a) {
  Exchanges out{std::vector<int>(a.rows()), false};
  if (a.rows() == 0) return out;
  if (a.context().device().max_group < 2) {
    throw Error(ErrorKind::Device,
                text("The device (", a.context().device().name, ") has work-groups of one item, ",
                     "and elimination needs two. Choose another device with setContext()."));
  }
  const Eliminator eliminator(a);
  eliminator.factor({0, a.cols()});

  std::vector<cl_int> swaps(a.rows());
  a.context().read(eliminator.swaps(), swaps.data(), a.rows() * kIndexBytes);
  std::iota(out.order.begin(), out.order.end(), 0);
  for (Size row = 0; row < a.rows(); ++row) {
    std::swap(out.order[row], out.order[swaps[row]]);
    out.odd ^= swaps[row] != row;
  }
  return out;
}

}  // namespace clstats
