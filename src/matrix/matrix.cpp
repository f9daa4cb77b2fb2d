#include "matrix/matrix.h"

#include <tuple>

#include "runtime/error.h"

namespace clstats {

Matrix::Matrix(Storage storage) : Matrix(std::make_shared<Storage>(std::move(storage))) {}

Matrix::Matrix(std::shared_ptr<Storage> storage)
    : storage_(std::move(storage)),
      rows_(storage_->rows),
      cols_(storage_->cols),
      window_{0, rows_, 1, rows_, 0} {}

Matrix::Matrix(const Matrix& other) = default;
Matrix::Matrix(Matrix&& other) noexcept = default;
Matrix& Matrix::operator=(const Matrix& other) = default;
Matrix& Matrix::operator=(Matrix&& other) noexcept = default;
Matrix::~Matrix() = default;

Matrix Matrix::allocate(Kind kind, Size rows, Size cols, Layout layout, std::string_view advice) {
  return Matrix(allocate_storage(kind, rows, cols, layout, std::string(advice)));
}

Matrix Matrix::borrow(Context& context, DType type, HostAllocation memory, Size rows, Size cols,
                      Layout layout) {
  return Matrix(
      Storage{{&context, Place::Host, type}, rows, cols, layout, {std::move(memory), true}, {}});
}

Matrix Matrix::whole() const { return Matrix(storage_); }

Matrix Matrix::packed() const {
  Matrix view = whole();
  view.rows_ = storage_->count();
  view.cols_ = 1;
  view.window_ = {0, view.rows_, 1, view.rows_, 0};
  view.packed_ = true;
  return view;
}

Matrix Matrix::block(Range rows, Range cols) const {
  if (rows.begin < 0 || rows.size() < 0 || rows.end > rows_ || cols.begin < 0 || cols.size() < 0 ||
      cols.end > cols_) {
    throw Error(ErrorKind::Internal, "A view reaches outside its matrix.");
  }
  Matrix view = *this;
  view.rows_ = rows.size();
  view.cols_ = cols.size();
  if (window_.run == rows_ && window_.skip == 0) {
    view.window_.offset += rows.begin * window_.inner + cols.begin * window_.outer;
    view.window_.run = rows.size();
  } else if (cols_ == 1 || rows.size() == rows_) {
    view.window_.skip += rows.begin + cols.begin * rows_;
  } else {
    throw Error(ErrorKind::Internal, "A reshaped view cannot be cut.");
  }
  return view;
}

Matrix Matrix::transposed() const {
  if (rows_ == 1 || cols_ == 1) return reshaped(cols_, rows_);
  if (window_.run != rows_ || window_.skip != 0) {
    throw Error(ErrorKind::Internal, "A reshaped view cannot be transposed.");
  }
  Matrix view = *this;
  std::swap(view.rows_, view.cols_);
  view.window_ = {window_.offset, cols_, window_.outer, window_.inner, 0};
  return view;
}

Matrix Matrix::reshaped(Size rows, Size cols) const {
  if (rows * cols != size()) throw Error(ErrorKind::Internal, "A new shape changes the size.");
  Matrix view = *this;
  view.rows_ = rows;
  view.cols_ = cols;
  if (is_contiguous() || size() == 0) view.window_ = {window_.offset, rows, 1, rows, 0};
  return view;
}

Matrix Matrix::broadcast(Size rows, Size cols) const {
  if (!is_regular() || (rows_ != rows && rows_ != 1) || (cols_ != cols && cols_ != 1)) {
    throw Error(ErrorKind::Internal, "A view cannot be repeated to this shape.");
  }
  Matrix view = *this;
  view.rows_ = rows;
  view.cols_ = cols;
  view.window_ = {window_.offset, rows, rows_ == rows ? window_.inner : 0,
                  cols_ == cols ? window_.outer : 0, 0};
  return view;
}

bool Matrix::is_same_view(const Matrix& other) const {
  const auto facts = [](const Matrix& x) {
    const Window& w = x.window_;
    return std::tie(x.storage_, x.rows_, x.cols_, w.offset, w.run, w.inner, w.outer, w.skip,
                    x.packed_);
  };
  return facts(*this) == facts(other);
}

bool Matrix::is_whole() const { return is_same_view(whole()); }

Matrix without_repeats(const Matrix& x) {
  if (!x.is_regular() || x.size() == 0) return x;
  return x.block({0, x.window().inner == 0 ? 1 : x.rows()},
                 {0, x.leading_dim() == 0 ? 1 : x.cols()});
}

}  // namespace clstats
