#include "matrix/lazy_select.h"

#include <map>

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/sparse.h"

namespace clstats {
namespace {

constexpr Size kLazyElementBytes = 64;  // For an element of a block, and of those behind it.
constexpr Size kMostCrossed = 64 * kKiB;

Index part_of(const Index& index, Range range) {
  if (index.list.empty())
    return {{index.range.begin + range.begin, index.range.begin + range.end}, {}};
  return {{}, {index.list.begin() + range.begin, index.list.begin() + range.end}};
}

Index shifted(Index index, Size by) {
  index.range = {index.range.begin + by, index.range.end + by};
  for (Size& k : index.list) k = k < 0 ? k : k + by;
  return index;
}

}  // namespace

Matrix gather_lazy(const Matrix& x, const Selection& selection) {
  Matrix out = Matrix::allocate(x.kind(), selection.rows.size(), selection.cols.size(),
                                Layout::Dense, kLazyAdvice);
  gather_lazy(x, selection, out);
  return out;
}

void gather_lazy(const Matrix& x, const Selection& selection, const Matrix& out) {
  const BlockShape shape = block_shape(x.context(), out.rows(), out.cols(), kLazyElementBytes);
  for_each_block(out.rows(), out.cols(), shape, [&](Range rows, Range cols) {
    const Selection chosen{part_of(selection.rows, rows), part_of(selection.cols, cols)};
    const Matrix values = x.storage().deferred->select(x, chosen);
    if (out.on_device()) return assign(out, {{rows, {}}, {cols, {}}}, values, out.type());
    copy_elements(values, out.block(rows, cols));
  });
}

Matrix gather_lazy_view(const Matrix& view, const Selection& selection, Kind kind) {
  const Matrix x = view.whole();
  const Size rows = selection.rows.size(), cols = selection.cols.size();
  if (rows == 0 || cols == 0) return Matrix::allocate(kind, rows, cols);
  const Size top = view.offset() % x.rows(), left = view.offset() / x.rows();
  if (!view.is_strided() || view.leading_dim() != x.rows() || top + view.rows() > x.rows()) {
    Index positions;
    for (Size k = 0; k < rows * cols; ++k) {
      const Size i = selection.rows[k % rows], j = selection.cols[k / rows];
      positions.list.push_back(i < 0 || j < 0 ? -1 : view.window().locate(i + j * view.rows()));
    }
    return copy_as(gather_lazy(x, positions).reshaped(rows, cols), kind);
  }
  const Selection chosen{shifted(selection.rows, top), shifted(selection.cols, left)};
  // A sparse block needs no room but its own.
  if (Sparse::of(x) != nullptr && kind == x.kind().at(Place::Device))
    return x.storage().deferred->select(x, chosen);
  Matrix out = Matrix::allocate(kind, rows, cols);
  gather_lazy(x, chosen, out);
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
