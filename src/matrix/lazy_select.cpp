#include "matrix/lazy_select.h"

#include <map>

#include "matrix/deferred.h"
#include "matrix/pipeline.h"

namespace clstats {
namespace {

constexpr Size kLazyElementBytes = 64;  // For an element of a block, and of those behind it.
constexpr Size kMostCrossed = 64 * kKiB;

Index part_of(const Index& index, Range range) {
  if (index.list.empty())
    return {{index.range.begin + range.begin, index.range.begin + range.end}, {}};
  return {{}, {index.list.begin() + range.begin, index.list.begin() + range.end}};
}

}  // namespace

Matrix gather_lazy(const Matrix& x, const Selection& selection) {
  Matrix out = Matrix::allocate(x.kind(), selection.rows.size(), selection.cols.size(),
                                Layout::Dense, kLazyAdvice);
  const BlockShape shape = block_shape(x.context(), out.rows(), out.cols(), kLazyElementBytes);
  for_each_block(out.rows(), out.cols(), shape, [&](Range rows, Range cols) {
    const Selection chosen{part_of(selection.rows, rows), part_of(selection.cols, cols)};
    assign(out, {{rows, {}}, {cols, {}}}, x.storage().deferred->select(x, chosen), x.type());
  });
  return out;
}

// The rows of a run of positions are crossed with its distinct columns, for as long as that is
// quick.
Matrix gather_lazy(const Matrix& x, const Index& positions) {
  Matrix out = Matrix::allocate(x.kind(), positions.size(), 1);
  for (Size first = 0; first < positions.size();) {
    Selection crossed;
    std::map<Size, Size> places;
    std::vector<Size> wanted;
    for (Size k = first;
         k < positions.size() && crossed.rows.size() * crossed.cols.size() < kMostCrossed; ++k) {
      const Size col = positions[k] < 0 ? -1 : positions[k] / x.rows();
      crossed.rows.list.push_back(col < 0 ? -1 : positions[k] % x.rows());
      if (places.emplace(col, places.size()).second) crossed.cols.list.push_back(col);
      wanted.push_back(places[col]);
    }
    const Size count = crossed.rows.size();
    for (Size k = 0; k < count; ++k) wanted[k] = k + wanted[k] * count;
    const Range one{0, 1};
    assign(out, {{{first, first + count}, {}}, {one, {}}},
           gather(gather_lazy(x, crossed).flattened(), {{{}, wanted}, {one, {}}}, x.type()),
           x.type());
    first += count;
    client().check_interrupt();
  }
  return out;
}

}  // namespace clstats
