#include "pairwise/nearest_centre.h"

#include <algorithm>

#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr Size kMostFilteredColumns = 4096;
constexpr Size kComparedPerComputeUnit =
    512 * kMiB;  // Terms in one launch, if nothing is filtered.
// Centres may come and go at this much beyond the rows' length before those are rounded again.
constexpr double kScaleSlack = 4;

Size count_strands(Size centres) { return round_up(centres, 64) / 16; }

std::optional<Rates> filter_form(Context& context, Size columns) {
  if (columns > kMostFilteredColumns) return std::nullopt;
  return choose_narrow_form(context, Narrow::Half, [](const Rates&) { return true; });
}

}  // namespace

Size NearestCentre::bytes(Context& context, Size columns, Size centres) {
  if (!filter_form(context, columns)) return 4;
  const Size packed = 8 * (columns + 1 + columns / RowPacker::kPartColumns);
  return 4 + RoundedRows::bytes(columns) + std::max(packed, 6 * count_strands(centres));
}

Matrix NearestCentre::find(const Matrix& centres) {
  if (const auto rates = filter_form(rows_.context(), rows_.cols())) {
    if (const auto rounded = round(centres)) return filter_and_refine(*rates, centres, *rounded);
  }
  const Matrix found =
      nearest_neighbours(centres, &rows_, 1, find_metric("sqEuclidean"), 2).indices;
  return copy_as(found, found.kind().at(Place::Device));
}

// Rounds the rows too, unless they have a scale that suits these centres.
std::optional<RoundedRows> NearestCentre::round(const Matrix& centres) {
  if (!origin_) origin_ = find_centre(rows_, DType::Double);
  const auto pack = [&](const Matrix& x) {
    return RowPacker(x, DType::Double, origin_)
        .get({0, x.rows()}, {0, x.cols()}, Transform::Centre);
  };
  const PackedRows packed = pack(centres);
  const double norm = largest_norm(packed);
  std::optional<PackedRows> rows;
  if (!rounded_) norm_ = largest_norm(rows.emplace(pack(rows_)));
  const auto scale = rounding_scale(norm_, norm);
  if (!scale) return std::nullopt;
  if (!rounded_ || *scale < scale_ || *scale > kScaleSlack * scale_) {
    rounded_.reset();
    scale_ = *scale;
    rounded_.emplace((rows ? *rows : pack(rows_)).rows, true, scale_, true, nullptr);
  }
  return RoundedRows(packed.rows, true, scale_, false, nullptr);
}

Matrix NearestCentre::filter_and_refine(const Rates& rates, const Matrix& centres,
                                        const RoundedRows& rounded) const {
  Context& context = rows_.context();
  const StrandArguments strands{round_up(rows_.rows(), kCell), count_strands(centres.rows())};
  const Buffer maxima = context.pool().acquire(strands.ld * strands.count * 4);
  const Buffer masks = context.pool().acquire(strands.ld * strands.count * 2);
  const Slack slack = rounding_slack(true, rows_.cols(), 1);
  const auto bind = [&](Kernel& kernel) -> Kernel& {
    return kernel.bind(by_value(strands), maxima, masks, rounded_->norms,
                       Real{DType::Float, slack.rounding}, Real{DType::Float, slack.relative},
                       Real{DType::Float, slack.absolute});
  };

  const NarrowLoop loop(context, rates, Narrow::Half,
                        {ProgramSpec().define("GRID", Size{1}),
                         {"pairwise/arguments", "pairwise/strands", "pairwise/mark_centres"}});
  bind(loop.kernel());
  loop.run_grid(*rounded_->halves, *rounded.halves, first_rows_of_cells(rows_.rows()),
                first_rows_of_cells(centres.rows()),
                [](double done) { client().report_progress(done); });
  context.usage().narrow = form_name(rates.form);
  context.usage().narrow_cells += strands.ld / kCell;

  const Matrix columns = copy_as(centres.transposed(), centres.kind());
  Matrix chosen = Matrix::allocate(rows_.kind().of(DType::Integer), rows_.rows(), 1);
  Kernel& kernel = context.kernel(ProgramSpec()
                                      .define("REAL", DType::Double)
                                      .add("pairwise/arguments")
                                      .add("pairwise/strands")
                                      .add("pairwise/choose_centre"),
                                  "choose_centre");
  const Size group = kernel.fit_group(kCell);
  // Most rows need nothing, so timing alone would let the launches grow too long.
  const Size most = std::max<Size>(1, context.device().compute_units) *
                    ceil_div(kComparedPerComputeUnit, group * centres.size());
  bind(kernel)
      .bind_more(rows_.buffer(), rows_.offset(), rows_.leading_dim(), rows_.rows(), rows_.cols(),
                 columns.buffer(), chosen.buffer())
      .run_paced(ceil_div(rows_.rows(), group), group,
                 static_cast<double>(strands.count + rows_.cols()), nullptr, most);
  return chosen;
}

}  // namespace clstats
