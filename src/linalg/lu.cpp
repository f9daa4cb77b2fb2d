#include "linalg/lu.h"

#include <algorithm>
#include <numeric>

#include "linalg/strided_view.h"
#include "linalg/trsm.h"
#include "linalg/utils.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kCandidateBytes = 16;
constexpr Size kIndexBytes = sizeof(cl_int);

// Whether a grid-wide barrier is safe.
// OpenCL does not promise that work-groups run at the same time. NVIDIA's do, while there are no
// more of them than compute units.
bool has_grid_sync(const Device& device) { return device.architecture.rfind("nvidia", 0) == 0; }

class RecursiveLu {
 public:
  explicit RecursiveLu(const Matrix& a)
      : a_(a),
        context_(a.context()),
        grid_sync_(has_grid_sync(context_.device())),
        program_(fitted_program()),
        panel_width_(panel_for(program_.group)),
        positions_(context_.pool().acquire(a.rows() * kIndexBytes)),
        proposals_(context_.pool().acquire(2 * groups_for(a.rows()) *
                                           (kCandidateBytes + panel_width_ * size_of(a.type())))),
        counters_(context_.upload(std::vector<cl_int>(groups_for(a.rows())))),
        pivot_rows_(context_.pool().acquire(panel_width_ * kIndexBytes)),
        ipiv_(context_.pool().acquire(a.rows() * kIndexBytes)) {}

  // Factors these columns from the diagonal down, and interchanges rows in all columns.
  void factor(Range cols) const;

  const Buffer& ipiv() const { return ipiv_; }

 private:
  Size panel_for(Size group) const {
    return std::clamp<Size>(group / 2, 1, context_.device().kind == "cpu" ? 8 : 32);
  }
  FittedProgram fitted_program() const;
  Size groups_for(Size rows) const { return ceil_div(rows, program_.group); }
  void factor_panel(Range cols) const;

  const Matrix& a_;
  Context& context_;
  bool grid_sync_;
  FittedProgram program_;
  Size panel_width_;
  Buffer positions_, proposals_, counters_, pivot_rows_, ipiv_;
};

FittedProgram RecursiveLu::fitted_program() const {
  return context_.fit_groups(grid_sync_ ? 256 : 64, [this](Size group) {
    if (group < 2) {
      throw Error(ErrorKind::Device,
                  text("The device (", context_.device().name, ") has work-groups of one item, ",
                       "and elimination needs two. Choose another device with setContext()."));
    }
    return linalg_program(a_, "lu")
        .define("PANEL", panel_for(group))
        .define("GRID_SYNC", Size{grid_sync_});
  });
}

void RecursiveLu::factor_panel(Range cols) const {
  const Range rows{cols.begin, a_.rows()};
  const Size groups = groups_for(rows.size());
  const Size steps =
      groups <= (grid_sync_ ? context_.device().compute_units : 1) ? cols.size() + 1 : 1;
  Kernel& eliminate = bind_views(program_.kernel("lu_panel"), StridedView(a_).block(rows, cols),
                                 rows.size(), cols.size(), positions_, proposals_, counters_,
                                 pivot_rows_, ipiv_, cols.begin, steps);
  for (Size j = -1; j < cols.size(); j += steps)
    eliminate.step(j).launch_groups(groups, program_.group);
  bind_views(program_.kernel("interchange_rows"), StridedView(a_).block(rows, {0, a_.cols()}),
             a_.cols(), cols.size(), positions_, pivot_rows_)
      .launch_groups(ceil_div(a_.cols() * 2 * panel_width_, program_.group), program_.group);
}

void RecursiveLu::factor(Range cols) const {
  while (cols.size() > panel_width_) {
    const Range left{cols.begin,
                     cols.begin + split_point(cols.size(), panel_width_, 2 * kOuterBlock)};
    const Range below{left.end, a_.rows()};
    cols.begin = left.end;
    factor(left);
    trsm({{a_.block(left, left)}, true, true}, {a_.block(left, cols)});
    gemm_resident({a_.block(below, left)}, {a_.block(left, cols)}, a_.block(below, cols), -1, 1);
    if (left.size() == 2 * kOuterBlock) checkpoint(context_, left.end, a_.cols());
  }
  factor_panel(cols);
}

}  // namespace

RowPermutation lu(const Matrix& a) {
  RowPermutation out{std::vector<int>(a.rows()), false};
  if (a.rows() == 0) return out;
  const RecursiveLu factorisation(a);
  factorisation.factor({0, a.cols()});

  std::vector<cl_int> ipiv(a.rows());
  a.context().read(factorisation.ipiv(), ipiv.data(), a.rows() * kIndexBytes);
  std::iota(out.order.begin(), out.order.end(), 0);
  for (Size row = 0; row < a.rows(); ++row) {
    std::swap(out.order[row], out.order[ipiv[row]]);
    out.odd ^= ipiv[row] != row;
  }
  return out;
}

}  // namespace clstats
