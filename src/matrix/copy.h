// Copies of matrices: between places, types, contexts and layouts.
#pragma once

#include <optional>

#include "matrix/matrix.h"

namespace clstats {

// A new, dense and contiguous matrix of this kind with the values of x.
Matrix copy_as(const Matrix& x, Kind kind);

// The same, but a whole triangle stays one.
Matrix clone(const Matrix& x, Kind kind);

// x itself if it is strided and of this kind, and otherwise a copy that is.
Matrix strided_as(const Matrix& x, Kind kind);

// x itself if it is contiguous, and otherwise a copy of the same kind.
Matrix contiguous(const Matrix& x);

// The element on a triangle's diagonal, as a new host matrix.
Matrix diagonal_value(const Matrix& triangle);

// Copies the stored elements between matrices of one size and layout, bypassing the write gate.
// At least one is on the host. That one (`from`, if both are) is strided, and the other contiguous.
void copy_elements(const Matrix& from, const Matrix& to);

// The write gate (copy on write). Every change to an existing object starts here: afterwards its
// storage is dense, unseen by the client, of at least this type, and read by no deferred work.
// Views follow.
void open_for_writing(const Matrix& x, DType type);

// Passes the gate and calls `write`. If that throws, an x that was widened for it is put back.
template <typename Write>
void write_widening(const Matrix& x, DType type, const Write& write) {
  const auto narrow = type > x.type() ? std::optional(x.storage()) : std::nullopt;
  open_for_writing(x, type);
  try {
    write();
  } catch (...) {
    if (narrow) x.storage().take_elements(*narrow);
    throw;
  }
}

}  // namespace clstats
