#include "cluster/kmeans_seeding.h"

#include <algorithm>
#include <array>

#include "matrix/pipeline.h"

namespace clstats {

Seeding::Seeding(KmeansTable& table, const Matrix& squares, const Matrix& centre)
    : table_(table),
      trials_(recycle(squares, table.column_kind(table.kind().type), table.rows(),
                      KmeansTable::kTrials)) {
  const Index copies{{}, std::vector<Size>(KmeansTable::kTrials)};
  keep_best(gather(centre, {copies, {{0, centre.cols()}, {}}}, centre.type()));
}

std::optional<Size> Seeding::add_centre(const double* uniforms) {
  if (cumulative_.back() == 0) return std::nullopt;
  std::vector<Size> rows(KmeansTable::kTrials);
  std::transform(uniforms, uniforms + rows.size(), rows.begin(),
                 [&](double uniform) { return draw_row(uniform); });
  keep_best(table_.take(rows));
  return rows[kept_];
}

// Whatever the rounding, the row's square is not 0.
Size Seeding::draw_row(double uniform) const {
  const double target = uniform * cumulative_.back();
  const auto last = std::lower_bound(cumulative_.begin(), cumulative_.end(), cumulative_.back());
  const Size chunk = std::upper_bound(cumulative_.begin(), last, target) - cumulative_.begin();
  const Range rows = part(chunk * KmeansTable::kChunk, KmeansTable::kChunk, table_.rows());
  const std::vector<double> squares = read_doubles(trials_.block(rows, {kept_, kept_ + 1}));
  double sum = chunk > 0 ? cumulative_[chunk - 1] : 0;
  Size drawn = 0;
  for (Size at = 0; at < rows.size() && sum <= target; ++at) {
    sum += squares[at];
    if (squares[at] > 0) drawn = at;
  }
  return rows.begin + drawn;
}

void Seeding::keep_best(const Matrix& tried) {
  constexpr Size count = KmeansTable::kTrials;
  const Kind kind = table_.kind();
  std::vector<double> sums;
  table_.for_each_block([&](const KmeansTable::Block& block) {
    const Size rows = block.rows.size();
    const Matrix chunks = Matrix::allocate(kind, count, ceil_div(rows, KmeansTable::kChunk));
    write_block(trials_, block.rows, {0, count}, true, [&](const Matrix& trials) {
      block.bind(kmeans_kernel(kind, "try_centres"))
          .bind_more(tried.buffer(), kept_, trials.buffer(), trials.offset(), trials.leading_dim())
          .launch_over(rows);
      kmeans_kernel(kind, "sum_chunks")
          .bind(trials.buffer(), trials.offset(), trials.leading_dim(), rows, chunks.buffer())
          .launch_over(chunks.size());
    });
    const std::vector<double> more = read_doubles(chunks);
    sums.insert(sums.end(), more.begin(), more.end());
  });

  std::array<double, count> totals{};
  for (std::size_t at = 0; at < sums.size(); ++at) sums[at] = totals[at % count] += sums[at];
  kept_ = std::min_element(totals.begin(), totals.end()) - totals.begin();
  cumulative_.clear();
  for (std::size_t at = kept_; at < sums.size(); at += count) cumulative_.push_back(sums[at]);
}

}  // namespace clstats
