#include "linalg/trsm.h"

#include <algorithm>

#include "linalg/strided_view.h"

namespace clstats {
namespace {

constexpr Size kSidesPerTeam = 4;  // EACH in triangular.cl.

Grid grid_of(const GemmOperand& f) { return f.transposed ? Grid(f.x).transposed() : Grid(f.x); }

class TriangularSolver {
 public:
  explicit TriangularSolver(const Matrix& like)
      : context_(like.context()),
        group_(context_.device().group_up_to(256)),
        side_(std::min<Size>(group_, context_.device().local_memory >= 40 * kKiB ? 64 : 32)),
        spec_(factor_program(like, "triangular", group_).define("SIDE", side_)),
        solve_block_(context_.kernel(spec_, "solve_block")) {}

  void solve(const Triangle& t, const GemmOperand& b) const;

  // Factors these columns, from the diagonal down.
  void factor(const Matrix& a, Range cols, const Buffer& failed) const;

 private:
  Context& context_;
  Size group_, side_;
  ProgramSpec spec_;
  Kernel& solve_block_;
};

void TriangularSolver::solve(const Triangle& t, const GemmOperand& b) const {
  const Size n = b.rows();
  if (n == 0 || b.cols() == 0) return;
  if (n <= side_) {
    // An upper triangle is a lower one read from its last corner.
    const Grid matrix = grid_of(t.matrix);
    bind_grids(solve_block_,
               t.lower ? matrix : matrix.upside_down().transposed().upside_down().transposed(), n,
               t.unit, t.lower ? grid_of(b) : grid_of(b).upside_down(), b.cols())
        .launch_groups(ceil_div(b.cols(), group_ / side_ * kSidesPerTeam), group_);
    return;
  }
  const Size middle = split_point(n, side_, n);
  const Range first = t.lower ? Range{0, middle} : Range{middle, n};
  const Range second = t.lower ? Range{middle, n} : Range{0, middle};
  const GemmOperand known = b.block(first, {0, b.cols()});
  const GemmOperand rest = b.block(second, {0, b.cols()});
  const GemmOperand link = t.matrix.block(second, first);
  solve({t.matrix.block(first, first), t.lower, t.unit}, known);
  if (b.transposed) {
    gemm_resident(known.flipped(), link.flipped(), rest.x, -1, 1);
  } else {
    gemm_resident(link, known, rest.x, -1, 1);
  }
  solve({t.matrix.block(second, second), t.lower, t.unit}, rest);
}

void TriangularSolver::factor(const Matrix& a, Range cols, const Buffer& failed) const {
  while (cols.size() > side_) {
    const Range left{cols.begin, cols.begin + split_point(cols.size(), side_, 2 * kOuterBlock)};
    const Range below{left.end, a.rows()};
    cols.begin = left.end;
    factor(a, left, failed);
    gemm_resident({a.block(below, left)}, {a.block(cols, left), true}, a.block(below, cols), -1, 1,
                  Part::Lower);
    if (left.size() == 2 * kOuterBlock) pause_after(context_, left.end, a.cols());
  }
  bind_grids(context_.kernel(spec_, "cholesky_block"), Grid(a).block(cols, cols), cols.size(),
             cols.begin, failed)
      .launch_groups(1, group_);
  solve({{a.block(cols, cols)}, true}, {a.block({cols.end, a.rows()}, cols), true});
}

}  // namespace

void solve_triangle(const Triangle& t, const GemmOperand& b) { TriangularSolver(b.x).solve(t, b); }

Size cholesky(const Matrix& a) {
  if (a.size() == 0) return 0;
  std::vector<cl_uint> order(1);
  const Buffer failed = a.context().upload(order);
  TriangularSolver(a).factor(a, {0, a.cols()}, failed);
  a.context().read(failed, order.data(), sizeof(cl_uint));
  return order.front();
}

}  // namespace clstats
