#include "tile/gemm.h"

#include <algorithm>
#include <array>

#include "elementwise/reduce.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMostSide = Size{1} << 30;
constexpr Size kShallowestSplit = 256;

// Bounds the time of one work-group, and the passes of its loops.
Size deepest_split(const Matrix& c) {
  return c.context().device().quirks.cuts_long_loops ? 4096 : 16384;
}

GemmOperand staged(const GemmOperand& f, DType type) {
  return {stage(f.x, {0, f.x.rows()}, {0, f.x.cols()}, type), f.transposed};
}

bool are_transposes(const GemmOperand& a, const GemmOperand& b) {
  return a.transposed != b.transposed && a.x.is_same_view(b.x);
}

// A small result has too few tiles to fill the device, so its depth is cut into splits that run
// side by side: split-K.
Size count_splits(const Matrix& c, Size depth) {
  Context& context = c.context();
  const Size cells = ceil_div(c.rows(), kCell) * ceil_div(c.cols(), kCell);
  const Size units = context.device().compute_units;
  if (3 * cells > std::max<Size>(3, units)) return 1;
  const Size splits = std::min(3 * units / cells, depth / kShallowestSplit);
  if (splits <= 1) return 1;
  const Size bytes = c.size() * size_of(c.type());
  return std::clamp<Size>(context.pool().room(splits * bytes) / bytes, 1, splits);
}

void multiply_slice(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
                    double beta, Part part_of_c, Size splits, ProgressShare share) {
  Context& context = c.context();
  const Size depth = a.cols();
  const Size cells = ceil_div(c.rows(), kCell) * ceil_div(c.cols(), kCell);
  const bool small = cells < 4 * context.device().compute_units || depth < kShallowestSplit * 2 ||
                     std::min(c.rows(), c.cols()) < kCell;
  const TileLoop loop(small ? Work::Small : Work::Product, {a.x, a.transposed},
                      {b.x, !b.transposed}, {ProgramSpec().define("OUT", c.type()), {"tile/gemm"}});
  const auto run = [&](const Matrix& out, double own_alpha, double own_beta, Size split_depth) {
    const bool mirrored = part_of_c == Part::Symmetric;
    GemmArguments arguments{};
    arguments.offset = out.offset();
    arguments.ld = out.leading_dim();
    arguments.split_stride = c.size();
    // Splits are added up whole.
    arguments.lower = Size{mirrored || (part_of_c == Part::Lower && split_depth >= depth)};
    arguments.mirrored = Size{mirrored};
    const DType scalar = loop.types().accumulated;
    loop.kernel().bind(by_value(arguments), out.buffer(), Real{scalar, own_alpha},
                       Real{scalar, own_beta});
    loop.run_all(split_depth, [&](double done) {
      if (share.own > 0) client().report_progress(share.at(done));
    });
  };
  const Size split_depth = round_up(std::max<Size>(1, ceil_div(depth, splits)), kCell);
  if (split_depth >= depth) return run(c, alpha, beta, split_depth);

  splits = ceil_div(depth, split_depth);
  const Matrix partial = Matrix::allocate(c.kind(), c.rows(), c.cols() * splits);
  run(partial, 1, 0, split_depth);
  context.kernel(ProgramSpec().add("tile/split_k").define("REAL", c.type()), "sum_splits")
      .bind(partial.buffer(), splits, c.size(), c.rows(), c.buffer(), c.offset(), c.leading_dim(),
            Real{c.type(), alpha}, Real{c.type(), beta})
      .launch_over(c.size());
}

void multiply_resident(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
                       double beta, Part part_of_c, ProgressShare share) {
  const Size depth = a.cols();
  const Size splits = count_splits(c, depth);
  Size first = 0;
  do {
    const Range slice = part(first, splits * deepest_split(c), depth);
    multiply_slice(a.block({0, a.rows()}, slice), b.block(slice, {0, b.cols()}), c, alpha,
                   first == 0 ? beta : 1, part_of_c, splits, share.of(slice, depth));
    first = slice.end;
  } while (first < depth);
}

// The rows, columns and depth of blocks whose staged copies fit the device together.
std::array<Size, 3> choose_blocks(const GemmOperand& a, const GemmOperand& b, const Matrix& c) {
  std::array<Size, 3> sides{std::min(c.rows(), kMostSide), std::min(c.cols(), kMostSide),
                            std::max<Size>(1, a.cols())};
  const auto bytes_of = [&c](const Matrix& x, Size rows, Size cols) {
    if (is_resident(x) && x.type() == c.type()) return Size{0};
    return rows * cols * size_of(c.type());
  };
  const auto parts = [&] {
    return std::array<Size, 3>{bytes_of(a.x, sides[0], sides[2]), bytes_of(b.x, sides[2], sides[1]),
                               bytes_of(c, sides[0], sides[1])};
  };
  const auto total = [&] { return parts()[0] + parts()[1] + parts()[2]; };
  if (total() == 0) return sides;

  Context& context = c.context();
  const Size budget =
      std::min(context.pool().room(total() * 4 / 3) * 3 / 4, context.device().max_buffer);
  while (total() > budget) {
    Size& longest = *std::max_element(sides.begin(), sides.end());
    if (longest == 1) break;
    longest = longest > 2 * kCell ? round_up(ceil_div(longest, 2), kCell) : ceil_div(longest, 2);
  }
  return sides;
}

void multiply(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
              double beta) {
  if (c.size() == 0) return;
  const Size depth = a.cols();
  const std::array<Size, 3> sides = choose_blocks(a, b, c);
  for_each_block(c.rows(), c.cols(), {sides[0], sides[1]}, [&](Range rows, Range cols) {
    const ProgressShare share = ProgressShare{}.of(cols, c.cols()).of(rows, c.rows());
    const bool mirrored = are_transposes(a, b) && rows == cols;
    write_block(c, rows, cols, beta != 0, [&](const Matrix& out) {
      Size first = 0;
      do {
        const Range slice = part(first, sides[2], depth);
        const GemmOperand left = staged(a.block(rows, slice), c.type());
        const GemmOperand right =
            mirrored ? GemmOperand{left.x, b.transposed} : staged(b.block(slice, cols), c.type());
        multiply_resident(left, right, out, alpha, first == 0 ? beta : 1,
                          mirrored && beta == 0 ? Part::Symmetric : Part::All,
                          share.of(slice, depth));
        first = slice.end;
      } while (first < depth);
    });
  });
}

void check_operands(const GemmOperand& a, const GemmOperand& b) {
  a.x.context().require_same(b.x.context());
  if (a.cols() != b.rows()) throw Error(ErrorKind::Internal, "The operands do not conform.");
}

}  // namespace

Matrix product(const GemmOperand& a, const GemmOperand& b, DType type, double alpha) {
  check_operands(a, b);
  Context& context = a.x.context();
  const Kind kind{&context, a.x.on_device() || b.x.on_device() ? Place::Device : Place::Host,
                  context.real_for(type)};
  if (alpha == 1 && b.cols() == 1) {
    return weighted_sums(a.x, a.transposed ? Margin::Cols : Margin::Rows, b.x, kind);
  }
  if (alpha == 1 && a.rows() == 1) {
    return weighted_sums(b.x, b.transposed ? Margin::Rows : Margin::Cols, a.x, kind)
        .reshaped(1, b.cols());
  }
  Matrix c = Matrix::allocate(kind, a.rows(), b.cols());
  multiply(a, b, c, alpha, 0);
  return c;
}

void gemm(const GemmOperand& a, const GemmOperand& b, const Matrix& c, DType type, double alpha,
          double beta) {
  check_operands(a, b);
  a.x.context().require_same(c.context());
  if (c.rows() != a.rows() || c.cols() != b.cols()) {
    throw Error(ErrorKind::Internal, "The result does not conform.");
  }
  const auto apart = [&c](const GemmOperand& f) {
    return f.x.shares_storage(c) ? GemmOperand{copy_as(f.x, f.x.kind()), f.transposed} : f;
  };
  const GemmOperand left = apart(a);
  const GemmOperand right = apart(b);
  write_widening(c, c.context().real_for(type), [&] { multiply(left, right, c, alpha, beta); });
}

void gemm_resident(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
                   double beta, Part part_of_c) {
  if (c.size() > 0) multiply_resident(a, b, c, alpha, beta, part_of_c, {0, 0});
}

}  // namespace clstats
