// A matrix is a strided view of a storage. Copies share it, and a vector is a matrix of one column.
#pragma once

#include <memory>
#include <string_view>

#include "matrix/storage.h"

namespace clstats {

// Maps a view's column-major positions to those of its storage, taken as dense.
struct Window {
  Size offset;  // Of the first run.
  Size run;     // Positions in a run: usually a column.
  Size inner;   // Stride within a run.
  Size outer;   // Stride between runs: usually the leading dimension.
  Size skip;    // Positions left out before the view's first.

  Size locate(Size position) const {
    return offset + (position + skip) % run * inner + (position + skip) / run * outer;
  }
};

class Matrix {
 public:
  explicit Matrix(Storage storage);
  explicit Matrix(std::shared_ptr<Storage> storage);

  // Out of line, because inlining them at hundreds of places slows the build.
  [[gnu::noinline]] Matrix(const Matrix& other);
  [[gnu::noinline]] Matrix(Matrix&& other) noexcept;
  [[gnu::noinline]] Matrix& operator=(const Matrix& other);
  [[gnu::noinline]] Matrix& operator=(Matrix&& other) noexcept;
  [[gnu::noinline]] ~Matrix();

  static Matrix allocate(Kind kind, Size rows, Size cols, Layout layout = Layout::Dense,
                         std::string_view advice = "");

  // Over host memory that others can see. It is never written.
  static Matrix borrow(Context& context, DType type, HostAllocation memory, Size rows, Size cols,
                       Layout layout = Layout::Dense);

  Kind kind() const { return storage_->kind; }
  Context& context() const { return *kind().context; }
  DType type() const { return kind().type; }
  bool on_device() const { return kind().place == Place::Device; }
  Size rows() const { return rows_; }
  Size cols() const { return cols_; }
  Size size() const { return rows_ * cols_; }

  // Views. A matrix that has been reshaped can be cut further only if it is one column.
  Matrix block(Range rows, Range cols) const;
  Matrix transposed() const;
  Matrix reshaped(Size rows, Size cols) const;
  Matrix flattened() const { return reshaped(size(), 1); }
  Matrix whole() const;

  // The stored elements of a triangle, as one column.
  Matrix packed() const;

  // Repeats a single row or column, or both, without storing the repeats. For reading only.
  Matrix broadcast(Size rows, Size cols) const;

  bool is_whole() const;
  bool is_triangle() const { return storage_->layout == Layout::Triangle && !packed_; }
  bool shares_storage(const Matrix& other) const { return storage_ == other.storage_; }
  bool is_same_view(const Matrix& other) const;

  // Whether element (i, j) lies at offset() + i * window().inner + j * leading_dim().
  bool is_regular() const { return !is_triangle() && window_.run == rows_ && window_.skip == 0; }

  // Whether element (i, j) lies at offset() + i + j * leading_dim().
  bool is_strided() const { return is_regular() && window_.inner == 1; }
  bool is_contiguous() const { return is_strided() && (cols_ <= 1 || leading_dim() == rows_); }
  Size offset() const { return window_.offset; }
  Size leading_dim() const { return window_.outer; }
  const Window& window() const { return window_; }

  // The storage's elements. To change an existing object's, pass open_for_writing() first.
  const Buffer& buffer() const { return storage_->device.buffer(); }
  char* element(Size position) const {
    return storage_->host.memory.data + position * size_of(type());
  }
  Storage& storage() const { return *storage_; }
  const std::shared_ptr<Storage>& shared_storage() const { return storage_; }

 private:
  std::shared_ptr<Storage> storage_;
  Size rows_, cols_;
  Window window_;
  bool packed_ = false;
};

// The row, column or element that broadcast() repeats, or else x.
Matrix without_repeats(const Matrix& x);

}  // namespace clstats
