#include "tile/gemm.h"

#include <algorithm>
#include <array>

#include "elementwise/reduce.h"
#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "matrix/pipeline.h"
#include "runtime/error.h"
#include "tile/gemm_residues.h"

namespace clstats {
namespace {

constexpr Size kMostSide = Size{1} << 30;
constexpr Size kShallowestSplit = 256;
constexpr Size kFewestInBackground = 16;  // Cells, for large tiles.
// A triangle is read where it lies for so many columns, and otherwise expanded in blocks this
// large.
constexpr Size kFewForTriangle = 4;
constexpr Size kExpandedBytes = 512 * kMiB;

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
  const Size cells = count_cells(c.rows(), c.cols(), false);
  const Size units = context.device().compute_units;
  if (3 * cells > std::max<Size>(3, units)) return 1;
  const Size splits = std::min(3 * units / cells, depth / kShallowestSplit);
  if (splits <= 1) return 1;
  const Size bytes = c.size() * size_of(c.type());
  return std::clamp<Size>(context.pool().room(splits * bytes) / bytes, 1, splits);
}

TileJob gemm_job(const Matrix& c) { return {ProgramSpec().define("OUT", c.type()), {"tile/gemm"}}; }

// What becomes of a product: c = alpha product + beta c.
struct Update {
  Matrix c;
  double alpha, beta;
  Part part_of_c;

  // For a later slice of the depth.
  Update continued(bool later) const { return {c, alpha, later ? 1 : beta, part_of_c}; }

  void bind(Kernel& kernel, DType accumulated, Size split_stride = 0) const {
    GemmArguments arguments{};
    arguments.offset = c.offset();
    arguments.ld = c.leading_dim();
    arguments.split_stride = split_stride;
    arguments.lower = Size{part_of_c != Part::All};
    arguments.mirrored = Size{part_of_c == Part::Symmetric};
    kernel.bind(by_value(arguments), c.buffer(), Real{accumulated, alpha}, Real{accumulated, beta});
  }
};

TileOperand rows_of(const GemmOperand& a, Range slice) {
  return {a.block({0, a.rows()}, slice).x, a.transposed};
}

TileLoop::Progress reporting(ProgressShare share) {
  return [share](double done) {
    if (share.own > 0) client().report_progress(share.at(done));
  };
}

// A process's first small products share one program of small tiles, which is quick to build. Every
// form adds a sum's terms in order with fused multiply-adds, so the bits are the same, except that
// tensor cores sum floats in double.
bool is_among_first_small(const Matrix& c, Size depth) {
  constexpr double most_terms = 1 << 26;
  static Size left = 256;
  const Context& context = c.context();
  return left > 0 && context.device().kind != "cpu" && client().string("form").empty() &&
         static_cast<double>(c.size()) * static_cast<double>(depth) <= most_terms &&
         (c.type() == DType::Double || !prefers_double(context)) && left-- > 0;
}

// The size of tiles for so many cells of c, each of this depth.
Work product_work(const Matrix& c, Size cells, Size depth) {
  // Each group of a background launch has a compute unit to itself.
  if (c.context().background_units() > 0 && cells >= kFewestInBackground) return Work::Product;
  const Size units = c.context().device().compute_units;
  if (2 * cells <= units && depth < 2 * kShallowestSplit) return Work::Tiny;
  const bool is_narrow = depth < 2 * kShallowestSplit || std::min(c.rows(), c.cols()) < kCell;
  return cells < 4 * units || is_narrow ? Work::Small : Work::Product;
}

// All cells, unless some are given.
void multiply_slice(const TileOperand& a, const TileOperand& b, const Update& update, Size splits,
                    const std::vector<Cell>* some, ProgressShare share) {
  const Matrix& c = update.c;
  Context& context = c.context();
  const Size depth = a.depth();
  const Size cells =
      some != nullptr ? static_cast<Size>(some->size()) : count_cells(c.rows(), c.cols(), false);
  const bool starts = is_among_first_small(c, depth);
  TileJob job = gemm_job(c);
  // The vector form packs its operands, which hides their orientation.
  job.shares_transposes = starts || context.device().kind == "cpu";
  const TileLoop loop(starts ? Work::Heavy : product_work(c, cells * splits, depth / splits), a, b,
                      job);
  const Size split_depth = round_up(std::max<Size>(1, ceil_div(depth, splits)), kCell);
  if (split_depth >= depth) {
    update.bind(loop.kernel(), loop.types().accumulated);
    return some != nullptr
               ? loop.run(*some, reporting(share))
               : loop.run_all(split_depth, update.part_of_c != Part::All, reporting(share));
  }

  // Splits are added up whole.
  splits = ceil_div(depth, split_depth);
  const Matrix partial = Matrix::allocate(c.kind(), c.rows(), c.cols() * splits);
  Update{partial, 1, 0, update.part_of_c == Part::Symmetric ? Part::Symmetric : Part::All}.bind(
      loop.kernel(), loop.types().accumulated, c.size());
  loop.run_all(split_depth, false, reporting(share));
  context.kernel(ProgramSpec().add("tile/split_k").define("REAL", c.type()), "sum_splits")
      .bind(partial.buffer(), splits, c.size(), c.rows(), c.buffer(), c.offset(), c.leading_dim(),
            Real{c.type(), update.alpha}, Real{c.type(), update.beta})
      .launch_over(c.size());
}

// In the operands' own type, over these columns of a.
void multiply_wide(const GemmOperand& a, const GemmOperand& b, Range columns, const Update& update,
                   const std::vector<Cell>* some, ProgressShare share) {
  const Size splits = some != nullptr ? 1 : count_splits(update.c, columns.size());
  Size first = columns.begin;
  do {
    const Range slice = part(first, splits * deepest_split(update.c), columns.end);
    multiply_slice(rows_of(a, slice), rows_of(b.flipped(), slice),
                   update.continued(first > columns.begin), splits, some,
                   share.of(slice, a.cols()));
    first = slice.end;
  } while (first < columns.end);
}

// From int8 residues where that pays and passes the guard.
void multiply_resident(const GemmOperand& a, const GemmOperand& b, const Update& update,
                       ProgressShare share) {
  const Range all{0, a.cols()};
  const bool symmetric =
      update.part_of_c != Part::All && are_transposes(a.block({0, b.cols()}, all), b);
  const auto residues = ResidueGemm::plan(rows_of(a, all), rows_of(b.flipped(), all), symmetric);
  if (!residues) return multiply_wide(a, b, all, update, nullptr, share);

  for (Size first = 0; first < all.end; first += residues->depth()) {
    const Range slice = part(first, residues->depth(), all.end);
    const Update own = update.continued(first > 0);
    const ResidueJob job{gemm_job(own.c), DType::Double,
                         [&own](Kernel& kernel) { own.bind(kernel, DType::Double); }};
    const auto others = residues->run(rows_of(a, slice), rows_of(b.flipped(), slice), job,
                                      reporting(share.of(slice, all.end)));
    if (!others) {
      multiply_wide(a, b, slice, own, nullptr, share);
    } else if (!others->empty()) {
      multiply_wide(a, b, slice, own, &*others, {0, 0});
    }
  }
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
  const Size wanted =
      a.x.is_triangle() || b.x.is_triangle() ? std::min(total(), kExpandedBytes) : total();
  const Size budget =
      std::min({wanted, context.pool().room(wanted * 4 / 3) * 3 / 4, context.device().max_buffer});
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
        const Update update{out, alpha, beta, mirrored && beta == 0 ? Part::Symmetric : Part::All};
        multiply_resident(left, right, update.continued(first > 0), share.of(slice, depth));
        first = slice.end;
      } while (first < depth);
    });
  });
}

bool suits_gemv(const GemmOperand& a, Size columns) {
  return columns == 1 || (a.x.is_triangle() && a.x.is_whole() && columns <= kFewForTriangle);
}

// c = a b, by one gemv for each column.
void multiply_columns(const GemmOperand& a, const GemmOperand& b, const Matrix& c) {
  settle(b.x);
  for (Size j = 0; j < c.cols(); ++j) {
    weighted_sums(a.x, a.transposed ? Margin::Cols : Margin::Rows,
                  b.block({0, b.rows()}, {j, j + 1}).x, c.block({0, c.rows()}, {j, j + 1}));
  }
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
  Matrix c = Matrix::allocate(kind, a.rows(), b.cols());
  if (alpha == 1 && suits_gemv(a, b.cols())) {
    multiply_columns(a, b, c);
  } else if (alpha == 1 && suits_gemv(b, a.rows())) {
    multiply_columns(b.flipped(), a.flipped(), c.transposed());
  } else {
    multiply({settle(a.x), a.transposed}, {settle(b.x), b.transposed}, c, alpha, 0);
  }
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
    return settle(f.x).shares_storage(c) ? GemmOperand{copy_as(f.x, f.x.kind()), f.transposed} : f;
  };
  const GemmOperand left = apart(a);
  const GemmOperand right = apart(b);
  write_widening(c, c.context().real_for(type), [&] { multiply(left, right, c, alpha, beta); });
}

void gemm_resident(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
                   double beta, Part part_of_c) {
  if (c.size() > 0)
    multiply_wide(a, b, {0, a.cols()}, {c, alpha, beta, part_of_c}, nullptr, {0, 0});
}

void gemm_trailing(const GemmOperand& a, const GemmOperand& b, const Matrix& c, double alpha,
                   double beta, Part part_of_c) {
  if (std::min({c.rows(), c.cols(), a.cols()}) < 2 * kCell || c.context().background_units() > 0) {
    return gemm_resident(a, b, c, alpha, beta, part_of_c);
  }
  multiply_resident(a, b, {c, alpha, beta, part_of_c}, {0, 0});
}

}  // namespace clstats
