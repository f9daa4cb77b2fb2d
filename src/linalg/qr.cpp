#include "linalg/qr.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "elementwise/map.h"
#include "elementwise/reduce.h"
#include "linalg/householder.h"
#include "linalg/look_ahead.h"
#include "linalg/mailbox.h"
#include "linalg/strided_view.h"
#include "linalg/utils.h"
#include "matrix/copy.h"
#include "matrix/select.h"

namespace clstats {
namespace {

std::vector<double> reduce_columns(const char* function, const std::vector<Matrix>& operands,
                                   const char* reduction) {
  const Matrix& a = operands.front();
  return to_values(reduce(deferred_map(function, operands, a.type(), a.rows(), a.cols()), reduction,
                          Margin::Cols, false));
}

std::vector<double> column_norms(const Matrix& a) {
  std::vector<double> norms = reduce_columns("*", {a, a}, "sum");
  for (double& norm : norms) norm = std::sqrt(norm);
  return norms;
}

// Brings each column's largest value near 1 by a power of two, so that no square leaves the range.
// Returns the factors that undo that.
std::vector<double> equilibrate_columns(const Matrix& a) {
  const int max_exponent = a.type() == DType::Double ? 1000 : 120;
  std::vector<double> undo = reduce_columns("abs", {a}, "max");
  std::vector<double> factors;
  factors.reserve(undo.size());
  for (double& peak : undo) {
    peak =
        std::ldexp(1.0, peak > 0 ? std::clamp(std::ilogb(peak), -max_exponent, max_exponent) : 0);
    factors.push_back(1 / peak);
  }
  const Matrix row = from_values(factors, a.kind()).reshaped(1, a.cols());
  map_into("*", {a, row.broadcast(a.rows(), a.cols())}, a.type(), a);
  return undo;
}

class RecursiveQr {
 public:
  RecursiveQr(const Matrix& a, const Matrix& taus)
      : a_(a),
        taus_(taus),
        context_(a.context()),
        program_(context_.fit_groups(is_cpu() ? 8 : 256,
                                     [this](Size group) {
                                       return panel_program(a_, "linalg/qr", panel_for(group))
                                           .define("OWN", rows_per_item());
                                     })),
        panel_width_(panel_for(program_.group)),
        chunk_(program_.group / panel_width_ * rows_per_item()),
        most_groups_(std::max(context_.device().compute_units, resident_groups(context_.device()))),
        mailboxes_(context_, groups_for(a.rows()) + 1, panel_width_) {}

  // Factors these columns from the diagonal down, and returns what stood there before.
  Matrix factor_block(Range cols);

  NextBlock describe(Range cols) const {
    return {cols, groups_for(a_.rows() - cols.begin), kColumnSeconds};
  }

  // Applies the reflectors of the columns `done` to the columns `cols`.
  void update(Range done, Range cols) const {
    const Range rows{done.begin, a_.rows()};
    apply_packed_q(a_.block(rows, done), taus_.block(done, {0, 1}), a_.block(rows, cols), true);
  }

 private:
  void factor(Range cols);
  bool is_cpu() const { return context_.device().kind == "cpu"; }
  Size panel_for(Size group) const { return std::min<Size>(group, is_cpu() ? 8 : 32); }

  // Fewer are quicker to build and to run, while the device can hold all the rows.
  Size rows_per_item() const {
    const bool fits = a_.rows() <= context_.device().compute_units * 128;
    return fits && !is_cpu() ? 16 : 32;
  }
  Size groups_for(Size rows) const { return std::min(most_groups_, ceil_div(rows, chunk_)); }

  const Matrix& a_;
  const Matrix& taus_;
  Context& context_;
  FittedProgram program_;
  Size panel_width_, chunk_, most_groups_;
  Mailboxes mailboxes_;
};

void RecursiveQr::factor(Range cols) {
  if (cols.size() > panel_width_) {
    const Range left{cols.begin, cols.begin + split_point(cols.size(), panel_width_)};
    factor(left);
    update(left, {left.end, cols.end});
    return factor({left.end, cols.end});
  }
  const Matrix panel = a_.block({cols.begin, a_.rows()}, cols);
  const Size groups = groups_for(panel.rows());
  Kernel& kernel = program_.kernel("qr_panel")
                       .bind(panel.buffer(), panel.offset(), panel.leading_dim(), panel.rows(),
                             panel.cols(), taus_.buffer(), cols.begin);
  mailboxes_.run(kernel, cols.size(), groups, program_.group, groups * chunk_ >= panel.rows());
}

Matrix RecursiveQr::factor_block(Range cols) {
  const Matrix block = a_.block({cols.begin, a_.rows()}, cols);
  Matrix saved = copy_as(block, a_.kind());
  factor(cols);
  if (mailboxes_.gave_up()) {
    overwrite(block, saved);
    factor(cols);
  }
  return saved;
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
  if (steps == 0) return {out.taus, out.pivot, 0};

  const std::vector<double> undo = equilibrate_columns(a);
  const std::vector<double> norms = column_norms(a);
  const auto is_negligible = [&](Size col, double left) {
    const double norm = norms[out.pivot[col]];
    return col < out.rank && std::abs(left) < tolerance * (norm > 0 ? norm : 1);
  };

  RecursiveQr factorisation(a, out.taus);
  std::optional<Matrix> saved;  // Of the block, once it is factored.
  for (Size first = 0; first < steps;) {
    const Range cols = part(first, kOuterBlock, steps);
    const Matrix block = a.block({first, a.rows()}, cols);
    if (!saved) saved = factorisation.factor_block(cols);
    const std::vector<double> diagonal = read_diagonal(block);
    Size end = first;
    while (end < cols.end && !is_negligible(end, diagonal[end - first])) ++end;

    const Range rows{0, block.rows()};
    const Range undone{end - first, cols.size()};
    overwrite(block.block(rows, undone), saved->block(rows, undone));
    saved.reset();
    const auto update = [&](Range some) { factorisation.update({first, end}, some); };
    if (end == cols.end && end < steps) {
      const Range next = part(end, kOuterBlock, steps);
      update_and_factor(a, factorisation.describe(next), a.cols(),
                        4 * static_cast<double>(block.size()), update,
                        [&] { saved = factorisation.factor_block(next); });
    } else {
      update({end, a.cols()});
    }
    if (end < cols.end) {
      const std::vector<double> left = column_norms(a.block({end, a.rows()}, {end, out.rank}));
      Size count = 1;
      while (end + count < out.rank && is_negligible(end + count, left[count])) ++count;
      move_to_end(a, end, count, out.pivot);
      out.rank -= count;
    }
    first = end;
    checkpoint(a.context(), first, steps);
  }

  std::vector<double> factors;
  factors.reserve(undo.size());
  for (const Size col : out.pivot) factors.push_back(undo[col]);
  const Matrix on_device = from_values(factors, a.kind());
  bind_views(a.context().kernel(linalg_program(a, "triangle"), "scale_upper"), StridedView(a),
             steps, StridedView(on_device))
      .launch_over(steps * a.cols());
  out.rank = std::min(out.rank, steps);
  return out;
}

}  // namespace clstats
