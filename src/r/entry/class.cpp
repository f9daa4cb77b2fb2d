// Entry points that make, wrap, describe, copy and read back matrices.
#include <Rversion.h>

#include "elementwise/sparse_steps.h"
#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "r/client.h"
#include "r/objects.h"
#include "r/wrapping.h"

namespace clstats {
namespace {

// A copy of less takes a few milliseconds. It is safe from code that changes R's vectors in place,
// as data.table does.
constexpr Size kLeastBorrowed = 32 * kMiB;  // Bytes.

Kind readable_kind(const Matrix& x) {
  return x.kind().at(Place::Host).of(x.type() == DType::Float ? DType::Double : x.type());
}

// Borrowed values, or a copy of them, to keep.
Matrix adopted(const Matrix& x, Kind kind) {
  const bool copies = x.storage().host.visible && x.storage().bytes() < kLeastBorrowed;
  return !copies && x.kind() == kind ? x : clone(x, kind);
}

// Reading all of a lazy matrix leaves it lazy.
Matrix stored(const Matrix& x) { return settle(is_lazy(x) ? share_lazy(x) : x); }

// `values` is an R vector or a pointer, and is recycled.
Matrix cpp_construct(SEXP values, Size rows, Size cols, Kind kind) {
  const bool from_vector = TYPEOF(values) != EXTPTRSXP;
  const Size count = from_vector ? XLENGTH(values) : from_r<Unsettled>(values).size();
  const bool exact =
      static_cast<double>(count) == static_cast<double>(rows) * static_cast<double>(cols);
  if (!from_vector) {
    const Matrix given = from_r<Unsettled>(values);
    const bool same_shape = given.rows() == rows && given.cols() == cols;
    if (is_lazy(given) && same_shape && given.kind() == kind) return share_lazy(given);
    if (same_shape && is_from_sparse(given) && kind.context == &given.context())
      return copy_as(given, kind);
    const Matrix x = stored(given);
    if (same_shape) return clone(x, kind);
    return exact ? copy_as(x.reshaped(rows, cols), kind) : recycle(x, kind, rows, cols);
  }
  const Matrix x = borrow_vector(values, exact ? rows : count, exact ? cols : 1, *kind.context);
  return exact ? adopted(x, kind) : recycle(x, kind, rows, cols);
}
CLSTATS_ENTRY(cpp_construct);

// From the values of a "dist" object.
Matrix cpp_construct_triangle(SEXP values, Size order, Kind kind) {
  Storage storage = borrow_vector(values, XLENGTH(values), 1, *kind.context).storage();
  storage.rows = storage.cols = order;
  storage.layout = Layout::Triangle;
  return adopted(Matrix(std::move(storage)), kind);
}
CLSTATS_ENTRY(cpp_construct_triangle);

// For the length of one call.
Matrix cpp_borrow(SEXP values, Size rows, Size cols, int context) {
  return borrow_vector(values, rows, cols, Context::get(context));
}
CLSTATS_ENTRY(cpp_borrow);

// The R vector that holds the elements, after giving it `attributes`, a named list.
SEXP with_attributes(const Matrix& host, SEXP attributes) {
  SEXP vector = held_vector(host.storage().host.memory);
  SEXP names = Rf_getAttrib(attributes, R_NamesSymbol);
  return protect_jumps([&] {
    for (R_xlen_t k = 0; k < Rf_xlength(attributes); ++k) {
      Rf_setAttrib(vector, Rf_installChar(STRING_ELT(names, k)), VECTOR_ELT(attributes, k));
    }
    return vector;
  });
}

SEXP cpp_values(const Unsettled& x, SEXP attributes) {
  return with_attributes(copy_as(stored(x), readable_kind(x)), attributes);
}
CLSTATS_ENTRY(cpp_values);

// The lower triangle. One that is already in an R vector is lent, not copied: it gets `attributes`
// only the first time, and the write gate keeps it from changing.
SEXP cpp_triangle(const Unsettled& given, SEXP attributes) {
  const Matrix x = stored(given);
  if (x.on_device() || x.type() == DType::Float) {
    return with_attributes(clone(x, readable_kind(x)), attributes);
  }
  const bool lent = std::exchange(x.storage().host.visible, true);
  SEXP vector = with_attributes(x, lent ? R_NilValue : attributes);
  MARK_NOT_MUTABLE(vector);
  return vector;
}
CLSTATS_ENTRY(cpp_triangle);

// In the order of `describe` in R/class-objects.R. It follows each write in place, so it must not
// fail.
SEXP cpp_describe(const Unsettled& x) {
  const std::array facts{static_cast<double>(x.rows()),
                         static_cast<double>(x.cols()),
                         static_cast<double>(x.context().number()),
                         static_cast<double>(x.on_device()),
                         static_cast<double>(x.type()) + 1,
                         static_cast<double>(x.is_triangle() && x.is_whole()),
                         static_cast<double>(x.storage().as_restored),
                         static_cast<double>(x.storage().objects),
                         static_cast<double>(is_deferred(x)) + static_cast<double>(is_lazy(x))};
  SEXP out = Rf_allocVector(REALSXP, facts.size());
  std::copy(facts.begin(), facts.end(), REAL(out));
  return out;
}
CLSTATS_ENTRY(cpp_describe);

// Unlike identical(), this tells a vector from an equal one that was made later.
bool cpp_same_object(SEXP x, SEXP y) { return x == y; }
CLSTATS_ENTRY(cpp_same_object);

// What R keeps beside the values, such as dimnames. It is shared and saved with the pointer.
SEXP cpp_metadata(SEXP pointer) { return R_ExternalPtrTag(pointer); }
CLSTATS_ENTRY(cpp_metadata);

void cpp_set_metadata(SEXP pointer, SEXP metadata) {
  from_r<Unsettled>(pointer);
  MARK_NOT_MUTABLE(metadata);
  R_SetExternalPtrTag(pointer, metadata);
}
CLSTATS_ENTRY(cpp_set_metadata);

SEXP cpp_wrap(SEXP pointer, bool is_vector, bool is_view) {
  return wrap_pointer(pointer, is_vector, is_view);
}
CLSTATS_ENTRY(cpp_wrap);

bool cpp_is_sole_owner(SEXP object, SEXP original) { return is_sole_owner(object, original); }
CLSTATS_ENTRY(cpp_is_sole_owner);

// Whether a variable of the workspace can be read without running code.
bool cpp_is_plain_variable(SEXP name) {
#if R_VERSION >= R_Version(4, 6, 0)
  return R_GetBindingType(name, R_GlobalEnv) == R_BindingTypeValue;
#else
  if (R_BindingIsActive(name, R_GlobalEnv) != 0) return false;
  SEXP value = Rf_findVarInFrame(R_GlobalEnv, name);
  return TYPEOF(value) != PROMSXP && value != R_MissingArg;
#endif
}
CLSTATS_ENTRY(cpp_is_plain_variable);

void cpp_mark_shared(SEXP object) { mark_shared(object); }
CLSTATS_ENTRY(cpp_mark_shared);

SEXP cpp_successor(SEXP object, SEXP like) { return successor(object, like); }
CLSTATS_ENTRY(cpp_successor);

SEXP cpp_retyped_successor(SEXP object, bool is_vector, bool is_view) {
  return retyped_successor(object, is_vector, is_view);
}
CLSTATS_ENTRY(cpp_retyped_successor);

}  // namespace
}  // namespace clstats
