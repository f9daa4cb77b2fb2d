// Deferred storages, whose elements are computed when they are first needed (lazy evaluation).
//
// An operation gets settled matrices unless it says otherwise. Whatever reads a storage is settled
// before that changes, so nobody can tell when the work was done.
#pragma once

#include <vector>

#include "matrix/select.h"

namespace clstats {

// How to compute a storage's elements.
class Deferred {
 public:
  virtual ~Deferred() = default;

  // A new matrix of x's kind, shape and layout. x is the whole of this storage.
  virtual Matrix compute(const Matrix& x) const = 0;

  virtual std::vector<Matrix> inputs() const = 0;

  // A lazy matrix may be far too large to store. It has private copies of its inputs, so no write
  // settles it, and it offers the rest of this class.
  virtual bool is_lazy() const = 0;

  // A new device matrix with the chosen elements of x.
  virtual Matrix select(const Matrix& x, const Selection& selection) const = 0;

  virtual Matrix transpose(const Matrix& x) const = 0;
};

// A matrix whose elements `how` will compute. Unless it is lazy, a size that could never be stored
// is refused.
Matrix defer(Kind kind, Size rows, Size cols, Layout layout, std::shared_ptr<const Deferred> how);

inline bool is_deferred(const Matrix& x) { return x.storage().deferred != nullptr; }
inline bool is_lazy(const Matrix& x) { return is_deferred(x) && x.storage().deferred->is_lazy(); }

// Another object with the values of a lazy one.
Matrix share_lazy(const Matrix& x);

// How to do without storing a lazy matrix, for the end of a refusal.
inline constexpr const char* kLazyAdvice =
    "Subscripts, sum(), rowSums() and products of a lazy matrix need no such room.";

// Computes and stores the elements, unless they are there already. Returns x.
const Matrix& settle(const Matrix& x);

// Settles whatever is computed straight from this storage.
void settle_readers(Storage& storage);

// Settles whatever the client can still reach, apart from lazy matrices.
void settle_reachable();

}  // namespace clstats
