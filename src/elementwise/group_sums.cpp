#include "elementwise/group_sums.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "elementwise/reducer.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/select.h"

namespace clstats {
namespace {

// A counting sort.
std::vector<Size> rows_by_group(const std::vector<int>& groups, Size count) {
  std::vector<Size> next(count + 1);
  for (const int group : groups) ++next[group];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Size> rows(groups.size());
  for (std::size_t row = 0; row < groups.size(); ++row) {
    rows[next[groups[row] - 1]++] = static_cast<Size>(row);
  }
  return rows;
}

// As in group_sums.cl. Both lists end with a total.
struct Pieces {
  std::vector<cl_int> piece_starts, group_starts;
};

Pieces cut_groups(const std::vector<int>& groups, const std::vector<Size>& rows) {
  const auto count = static_cast<cl_int>(rows.size());
  const cl_int longest = std::max(32, static_cast<cl_int>(std::sqrt(count) / 2));
  Pieces cut;
  for (cl_int k = 0; k <= count; ++k) {
    const bool is_edge = k == 0 || k == count || groups[rows[k]] != groups[rows[k - 1]];
    if (is_edge) cut.group_starts.push_back(static_cast<cl_int>(cut.piece_starts.size()));
    if (is_edge || k - cut.piece_starts.back() == longest) cut.piece_starts.push_back(k);
  }
  return cut;
}

}  // namespace

Matrix group_sums(const Matrix& x, const std::vector<int>& groups, Size count, bool na_rm) {
  Context& context = x.context();
  Matrix out = Matrix::allocate(x.kind(), count, x.cols());
  const ProgramSpec spec = ProgramSpec()
                               .add("elementwise/reductions/sum")
                               .add("elementwise/group_sums")
                               .define("X", x.type())
                               .define("OUT", x.type())
                               .define("VARIANT", Size{0});
  const std::vector<Size> sorted = rows_by_group(groups, count);
  // At worst every row is a group. Blocks are wide, so that rows are listed and cut only once.
  const Size bytes = 2 * size_of(x.type()) + 3 * kStateBytes / 2 + 8;
  const BlockShape wide = block_shape(context, x.cols(), x.rows(), bytes);
  Buffer carried;
  for_each_block(x.rows(), x.cols(), {wide.cols, wide.rows}, [&](Range places, Range cols) {
    const std::vector<Size> rows(sorted.begin() + places.begin, sorted.begin() + places.end);
    const Matrix block =
        strided_as(gather(x, {{{}, rows}, {cols, {}}}, x.type()), x.kind().at(Place::Device));
    const Pieces cut = cut_groups(groups, rows);
    const auto pieces = static_cast<Size>(cut.piece_starts.size()) - 1;
    const Buffer piece_starts = context.upload(cut.piece_starts);
    const Buffer group_starts = context.upload(cut.group_starts);
    const Buffer parts = context.pool().acquire(pieces * cols.size() * kStateBytes);
    context.kernel(spec, "sum_pieces")
        .bind(block.buffer(), block.offset(), block.leading_dim(), piece_starts, pieces, na_rm,
              parts)
        .launch_over(pieces * cols.size());

    const Range present{groups[rows.front()] - 1, groups[rows.back()]};
    const bool continues =
        places.begin > 0 && groups[sorted[places.begin - 1]] == present.begin + 1;
    const Buffer carry = context.pool().acquire(cols.size() * kStateBytes);
    write_block(out, present, cols, false, [&](const Matrix& to) {
      context.kernel(spec, "sum_groups")
          .bind(parts, pieces, group_starts, present.size(), continues ? carried : Buffer(), carry,
                to.buffer(), to.offset(), to.leading_dim())
          .launch_over(to.size());
    });
    carried = carry;
  });
  return out;
}

}  // namespace clstats
