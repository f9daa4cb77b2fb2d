#include "linalg/qr.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "elementwise/map.h"
#include "elementwise/reduce.h"
#include "linalg/householder.h"
#include "linalg/strided_view.h"
#include "matrix/copy.h"
#include "matrix/select.h"

namespace clstats {
namespace {

std::vector<double> reduce_columns(const char* function, const std::vector<Matrix>& operands,
                                   const char* reduction) {
  const Matrix& a = operands.front();
  return to_values(reduce(map(function, operands, a.type(), a.rows(), a.cols()), reduction,
                          Margin::Cols, false));
}

std::vector<double> column_lengths(const Matrix& a) {
  std::vector<double> lengths = reduce_columns("*", {a, a}, "sum");
  for (double& length : lengths) length = std::sqrt(length);
  return lengths;
}

// Brings each column's largest value near 1 by a power of two, so that no square leaves the range.
// Returns the factors that undo that.
std::vector<double> scale_columns(const Matrix& a) {
  const int most = a.type() == DType::Double ? 1000 : 120;
  std::vector<double> undo = reduce_columns("abs", {a}, "max");
  std::vector<double> factors;
  factors.reserve(undo.size());
  for (double& peak : undo) {
    peak = std::ldexp(1.0, peak > 0 ? std::clamp(std::ilogb(peak), -most, most) : 0);
    factors.push_back(1 / peak);
  }
  const Matrix row = from_values(factors, a.kind()).reshaped(1, a.cols());
  map_into("*", {a, row.broadcast(a.rows(), a.cols())}, a.type(), a);
  return undo;
}

class Householder {
 public:
  Householder(const Matrix& a, const Matrix& betas)
      : a_(a),
        betas_(betas),
        context_(a.context()),
        group_(
            context_.device().group_up_to(context_.device().local_memory >= 40 * kKiB ? 128 : 32)),
        width_(std::min<Size>(group_, context_.device().kind == "cpu" ? 8 : 32)),
        most_groups_(context_.device().compute_units),
        kernel_(context_.kernel(factor_program(a, "qr", group_).define("PANEL", width_),
                                "reflect_column")),
        sums_(context_.pool().acquire(2 * (most_groups_ + 1) * width_ * size_of(a.type()))) {}

  // Factors these columns, from the diagonal down.
  void factor(Range cols) const;

  // Applies the reflections of the columns `done` to the columns `cols`.
  void update(Range done, Range cols) const {
    const Range rows{done.begin, a_.rows()};
    reflect_packed(a_.block(rows, done), betas_.block(done, {0, 1}), a_.block(rows, cols), true);
  }

 private:
  const Matrix& a_;
  const Matrix& betas_;
  Context& context_;
  Size group_, width_, most_groups_;
  Kernel& kernel_;
  Buffer sums_;
};

void Householder::factor(Range cols) const {
  if (cols.size() > width_) {
    const Range left{cols.begin, cols.begin + split_point(cols.size(), width_)};
    factor(left);
    update(left, {left.end, cols.end});
    return factor({left.end, cols.end});
  }
  const Range rows{cols.begin, a_.rows()};
  bind_grids(kernel_, Grid(a_).block(rows, cols), rows.size(), cols.size(), sums_,
             Grid(betas_).column(cols, 0));
  for (Size j = -1; j < cols.size(); ++j) {
    kernel_.step(j).launch_groups(std::min(most_groups_, ceil_div(rows.size(), group_)), group_);
  }
}

// Moves the `count` columns from `first` on to the end.
void move_to_end(const Matrix& a, Size first, Size count, std::vector<Size>& pivot) {
  const Matrix tail = a.block({0, a.rows()}, {first, a.cols()});
  Selection rotated = everything(tail);
  for (Size k = 0; k < tail.cols(); ++k) rotated.cols.list.push_back((k + count) % tail.cols());
  overwrite(tail, gather(tail, rotated, a.type()));
  std::rotate(pivot.begin() + first, pivot.begin() + first + count, pivot.end());
}

}  // namespace

// Each block of columns is factored in the hope that none is negligible. If one is, the block is
// taken back from there on, and that column and its negligible neighbours move to the end.
Qr qr(const Matrix& a, double tolerance) {
  const Size steps = std::min(a.rows(), a.cols());
  Qr out{zeros(a.kind(), steps, 1), std::vector<Size>(a.cols()), a.cols()};
  std::iota(out.pivot.begin(), out.pivot.end(), 0);
  if (steps == 0) return {out.betas, out.pivot, 0};

  const std::vector<double> undo = scale_columns(a);
  const std::vector<double> lengths = column_lengths(a);
  const auto is_negligible = [&](Size col, double left) {
    const double length = lengths[out.pivot[col]];
    return col < out.rank && std::abs(left) < tolerance * (length > 0 ? length : 1);
  };

  const Householder householder(a, out.betas);
  for (Size first = 0; first < steps;) {
    const Range cols = part(first, kOuterBlock, steps);
    const Matrix block = a.block({first, a.rows()}, cols);
    const Matrix saved = copy_as(block, a.kind());
    householder.factor(cols);
    const std::vector<double> diagonal = read_diagonal(block);
    Size end = first;
    while (end < cols.end && !is_negligible(end, diagonal[end - first])) ++end;

    const Range rows{0, block.rows()};
    const Range undone{end - first, cols.size()};
    overwrite(block.block(rows, undone), saved.block(rows, undone));
    householder.update({first, end}, {end, a.cols()});
    if (end < cols.end) {
      const std::vector<double> left = column_lengths(a.block({end, a.rows()}, {end, out.rank}));
      Size count = 1;
      while (end + count < out.rank && is_negligible(end + count, left[count])) ++count;
      move_to_end(a, end, count, out.pivot);
      out.rank -= count;
    }
    first = end;
    pause_after(a.context(), first, steps);
  }

  std::vector<double> factors;
  factors.reserve(undo.size());
  for (const Size col : out.pivot) factors.push_back(undo[col]);
  const Matrix on_device = from_values(factors, a.kind());
  bind_grids(a.context().kernel(factor_program(a, "shape", 1), "scale_upper"), Grid(a), steps,
             Grid(on_device))
      .launch_over(steps * a.cols());
  out.rank = std::min(out.rank, steps);
  return out;
}

}  // namespace clstats
