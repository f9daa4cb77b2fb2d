#include "r/saving.h"

#include <R_ext/Altrep.h>

#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "matrix/snapshot.h"
#include "pairwise/lazy_snapshot.h"
#include "r/complex_pointer.h"
#include "runtime/error.h"

namespace clstats {
namespace {

R_altrep_class_t saver_class;

// A saver's first datum is its pointer.
const Matrix& saved_matrix(SEXP saver) {
  return *static_cast<Matrix*>(R_ExternalPtrAddr(R_altrep_data1(saver)));
}

Size saved_bytes(const Matrix& x) {
  return is_lazy(x) ? kSnapshotHeaderBytes + write_recipe(x, nullptr) : snapshot_bytes(x);
}

Matrix restore(std::string_view bytes, Context& context) {
  const std::optional<std::string_view> recipe = recipe_in(bytes);
  return recipe ? read_recipe(*recipe, context) : read_snapshot(bytes, context);
}

SEXP take_snapshot(SEXP saver) {
  return guarded([&] {
    const Matrix& x = saved_matrix(saver);
    const Rcpp::Shield<SEXP> bytes(allocate_vector(RAWSXP, saved_bytes(x)));
    char* into = reinterpret_cast<char*>(RAW(bytes));
    if (is_lazy(x)) {
      seal_recipe(x, into, write_recipe(x, into + kSnapshotHeaderBytes));
    } else {
      write_snapshot(x, into);
    }
    return static_cast<SEXP>(bytes);
  });
}

// Version 2 asks for the contents many times, so the second datum keeps the last snapshot, in a
// pair with the number of writes that it reflects.
void* saver_contents(SEXP saver, Rboolean /*writable*/) {
  const auto writes = static_cast<double>(saved_matrix(saver).storage().writes);
  SEXP kept = R_altrep_data2(saver);
  if (kept == R_NilValue || REAL(CAR(kept))[0] != writes) {
    SEXP bytes = PROTECT(take_snapshot(saver));
    kept = Rf_list2(Rf_ScalarReal(writes), bytes);
    R_set_altrep_data2(saver, kept);
    UNPROTECT(1);
  }
  return RAW(CADR(kept));
}

void destroy_matrix(SEXP pointer) {
  R_SetExternalPtrProtected(pointer, R_NilValue);
  const std::unique_ptr<Matrix> x(static_cast<Matrix*>(R_ExternalPtrAddr(pointer)));
  if (x) --x->storage().handles;
  R_ClearExternalPtr(pointer);
}

void attach_matrix(SEXP pointer, const Matrix& x) {
  R_RegisterCFinalizerEx(pointer, destroy_matrix, FALSE);
  SEXP saver = R_new_altrep(saver_class, pointer, R_NilValue);
  R_SetExternalPtrAddr(pointer, new Matrix(x));
  ++x.storage().handles;
  R_SetExternalPtrProtected(pointer, saver);
}

}  // namespace

void register_saver(DllInfo* library) {
  // Saved files name this class.
  saver_class = R_make_altraw_class("saver", "clstats", library);
  R_set_altrep_Length_method(
      saver_class, [](SEXP saver) -> R_xlen_t { return saved_bytes(saved_matrix(saver)); });
  R_set_altvec_Dataptr_method(saver_class, saver_contents);
  R_set_altrep_Serialized_state_method(saver_class, take_snapshot);
  R_set_altrep_Unserialize_method(saver_class, [](SEXP /*type*/, SEXP state) { return state; });
}

SEXP to_r(const Matrix& value) {
  const Rcpp::Shield<SEXP> pointer(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
  attach_matrix(pointer, value);
  return pointer;
}

template <>
Matrix from_r(SEXP value) {
  return settle(from_r<Unsettled>(value));
}

template <>
Writable from_r(SEXP value) {
  const Matrix x = from_r<Matrix>(value);
  open_for_writing(x, x.type());
  return {x};
}

template <>
Unsettled from_r(SEXP value) {
  if (TYPEOF(value) != EXTPTRSXP || TYPEOF(R_ExternalPtrProtected(value)) != RAWSXP) {
    refuse_complex(value);
    throw Error(ErrorKind::Saved,
                "The object holds no values. It was made by new() or saved by another package; "
                "make it with a constructor such as vclMatrix().");
  }
  if (R_ExternalPtrAddr(value) == nullptr) {
    SEXP bytes = R_ExternalPtrProtected(value);
    const int context = Rf_asInteger(protect_jumps([] { return call_package("currentContext"); }));
    attach_matrix(value, restore({reinterpret_cast<const char*>(RAW(bytes)),
                                  static_cast<std::size_t>(XLENGTH(bytes))},
                                 Context::get(context)));
    static_cast<Matrix*>(R_ExternalPtrAddr(value))->storage().objects = 1;  // The restored one.
  }
  return {*static_cast<Matrix*>(R_ExternalPtrAddr(value))};
}

}  // namespace clstats
