// What the tiled loop cannot sum by itself is computed a block at a time, and then reduced or
// multiplied as stored matrices are.
#include "pairwise/lazy_rows.h"

#include <algorithm>

#include "elementwise/reducer.h"
#include "matrix/copy.h"
#include "pairwise/row_sums.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

constexpr Size kMostLazyBlockBytes = 2048 * kMiB;
constexpr Size kMostLazyBlockRows = 4096;

// Powers of two, which follow the limit and not the memory that happens to be free, unless that is
// short. A block leaves room for its leaves, and each row and column for `line_bytes`.
BlockShape lazy_blocks(const Matrix& x, Size line_bytes) {
  const std::shared_ptr<const Step> step = Step::of(x);
  const Size bytes =
      size_of(DType::Double) * 2 + (step ? Expression::fitted(*step).staged_bytes() : 0);
  Pool& pool = x.context().pool();
  const Size most = x.context().device().shares_host_memory ? 128 * kMiB : kMostLazyBlockBytes;
  const Size wanted = std::min(most, pool.most_in_one() / 2);
  const Size budget = std::min(wanted, pool.room(wanted));
  BlockShape shape{kCell, kCell};
  const auto fits = [&](Size rows, Size cols) {
    return rows * cols * bytes + (rows + cols) * line_bytes <= budget;
  };
  // Enough blocks of rows for several workers.
  while (shape.rows < std::min(kMostLazyBlockRows, x.rows() / 8) &&
         fits(2 * shape.rows, 2 * shape.rows))
    shape.rows *= 2;
  while (shape.cols < x.cols() && fits(shape.rows, 2 * shape.cols)) shape.cols *= 2;
  return shape;
}

// The whole blocks of rows that cover these.
Range covering(const Matrix& x, Range rows, Size block_rows) {
  return {rows.begin / block_rows * block_rows, std::min(x.rows(), round_up(rows.end, block_rows))};
}

// `rows` of a result for `covered`, as a new matrix.
Matrix cut_to(const Matrix& result, Range covered, Range rows) {
  if (covered == rows) return result;
  return copy_as(
      result.block({rows.begin - covered.begin, rows.end - covered.begin}, {0, result.cols()}),
      result.kind());
}

std::optional<Matrix> summed_in_the_loop(const Matrix& x, Range rows, const Matrix* weights,
                                         Kind kind) {
  if (rows.size() == 0 || x.cols() == 0) return std::nullopt;
  const Range covered = covering(x, rows, kCell);
  const std::optional<Matrix> sums = fused_row_sums(x, covered, weights, kind);
  return sums ? std::optional(cut_to(*sums, covered, rows)) : std::nullopt;
}

// Calls consume(block, columns, out) from left to right, where `out` is for the block's rows.
template <typename Consume>
Matrix by_blocks(const Matrix& x, Range rows, BlockShape shape, Kind kind, Size width,
                 const Consume& consume) {
  const Range covered = covering(x, rows, shape.rows);
  const Matrix result = Matrix::allocate(kind, covered.size(), width);
  for_each_block(
      result.rows(), width, {shape.rows, std::max<Size>(1, width)}, [&](Range own, Range all) {
        const Range down{covered.begin + own.begin, covered.begin + own.end};
        write_block(result, own, all, false, [&](const Matrix& out) {
          Size first = 0;
          do {
            const Range across = part(first, shape.cols, x.cols());
            const ProgressShare share = ProgressShare{}.of(own, result.rows()).of(across, x.cols());
            client().part_begins = share.at(0);
            client().part_ends = share.at(1);
            consume(x.storage().deferred->select(x, {{down, {}}, {across, {}}}), across, out);
            client().check_interrupt();
            first = across.end;
          } while (first < x.cols());
        });
      });
  return cut_to(result, covered, rows);
}

}  // namespace

Matrix reduce_lazy_rows(const Matrix& x, Range rows, const std::string& name, bool na_rm) {
  const Kind kind = x.kind().of(reduced_type(x, name));
  if (name == "sum" && !na_rm) {
    if (std::optional<Matrix> sums = summed_in_the_loop(x, rows, nullptr, kind)) return *sums;
  }
  const BlockShape shape = lazy_blocks(x, 4 * kStateBytes);
  const Buffer carry = x.context().pool().acquire(shape.rows * kStateBytes);
  return by_blocks(
      x, rows, shape, kind, 1, [&](const Matrix& block, Range cols, const Matrix& out) {
        const Reducer reducer({block, block.type()}, {name, block.type(), kind.type, na_rm});
        Lines lines{reducer.source().stage(everything(block)), block.cols(), block.rows(), false};
        lines.staged.transpose();
        reducer.run(lines, {carry, cols.begin > 0, cols.end == x.cols() ? &out : nullptr});
      });
}

Matrix multiply_lazy_rows(const Matrix& x, Range rows, const Matrix& y, DType type) {
  x.context().require_same(y.context());
  const Kind kind{&x.context(), x.on_device() || y.on_device() ? Place::Device : Place::Host,
                  x.context().real_for(type)};
  if (y.cols() == 1) {
    if (std::optional<Matrix> sums = summed_in_the_loop(x, rows, &y, kind)) return *sums;
  }
  const BlockShape shape = lazy_blocks(x, y.cols() * size_of(kind.type));
  return by_blocks(
      x, rows, shape, kind, y.cols(), [&](const Matrix& block, Range cols, const Matrix& out) {
        gemm_resident({strided_as(block, out.kind())}, {stage(y, cols, {0, y.cols()}, kind.type)},
                      out, 1, cols.begin > 0 ? 1 : 0);
      });
}

}  // namespace clstats
