#include "linalg/strided_view.h"

#include <utility>

namespace clstats {

StridedView StridedView::block(Range part_rows, Range part_cols) const {
  StridedView view = *this;
  view.offset += part_rows.begin * row_stride + part_cols.begin * col_stride;
  view.rows = part_rows.size();
  view.cols = part_cols.size();
  return view;
}

StridedView StridedView::transposed() const {
  StridedView view = *this;
  std::swap(view.row_stride, view.col_stride);
  std::swap(view.rows, view.cols);
  return view;
}

StridedView StridedView::rows_reversed() const {
  StridedView view = *this;
  view.offset += (rows - 1) * row_stride;
  view.row_stride = -row_stride;
  return view;
}

}  // namespace clstats
