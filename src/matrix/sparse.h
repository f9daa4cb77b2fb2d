// A sparse matrix is a lazy one of the host's family, whose blocks are expanded on the device from
// compressed rows. So stage(), copy_as() and gather() take it, or a view of it, as it is.
#pragma once

#include <array>
#include <optional>

#include "matrix/compressed.h"
#include "matrix/deferred.h"

namespace clstats {

class Sparse final : public Deferred {
 public:
  Sparse(Compressed lines, bool are_columns);

  // That behind the whole of x, or null.
  static const Sparse* of(const Matrix& x);

  // A new lazy matrix of a real type.
  Matrix result(DType type) const;

  // The lines as they were given.
  const Compressed& given() const { return *sides_->front(); }
  bool is_by_columns() const { return row_side_ == 1; }

  // In host memory. They are made at the first call if the columns were given.
  const Compressed& rows() const;

  // The same, or their copy on the device.
  const Compressed& nearest_rows() const { return held_[row_side_] ? *held_[row_side_] : rows(); }

  Sparse flipped() const;
  Sparse with_rows(const Index& index) const;
  Sparse with_cols(const Index& index) const { return flipped().with_rows(index).flipped(); }

  // The same with its rows on the device, if they take at most a third of the free memory.
  Sparse holding_rows(DType type) const;

  Matrix compute(const Matrix& x) const override;
  std::vector<Matrix> inputs() const override;
  bool is_lazy() const override { return true; }
  Matrix select(const Matrix& x, const Selection& selection) const override;
  Matrix transpose(const Matrix& x) const override { return flipped().result(x.type()); }

 private:
  using Sides = std::array<std::optional<Compressed>, 2>;  // The given lines, and the others.

  Size count_rows() const { return is_by_columns() ? given().length : given().lines(); }
  Matrix expand(Range rows, Range cols, DType type) const;

  std::shared_ptr<Sides> sides_;
  Sides held_;
  std::size_t row_side_;
};

// Some elements of a part of compressed lines, on the device.
Matrix stage_part(const Matrix& part, Range elements, DType type);

// The most entries to stage at once.
Size most_staged_entries(const Compressed& lines);

// For many blocks of rows: the whole of a sparse matrix as from holding_rows(), and any other as
// it is. The device's memory is held for as long as the result lives.
Matrix with_rows_held(const Matrix& x);

inline constexpr const char* kSparseAdvice =
    "svdsGpu(), knnGpu(), kmeansGpu(), distLazy(), distApply() and products take a sparse matrix "
    "as it is.";

}  // namespace clstats
