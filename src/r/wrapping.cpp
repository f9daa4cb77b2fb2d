#include "r/wrapping.h"

#include <Rversion.h>

#include <map>

#include "r/objects.h"

namespace clstats {
namespace {

SEXP address_symbol() {
  static SEXP name = Rf_install("address");
  return name;
}

SEXP token_symbol() {
  static SEXP name = Rf_install(".token");
  return name;
}

// NULL for an object saved by version 0.1.0. Rf_getAttrib() would mark the token as shared.
SEXP token_of(SEXP object) {
#if R_VERSION >= R_Version(4, 6, 0)
  SEXP token = R_mapAttrib(
      object,
      [](SEXP name, SEXP value, void*) -> SEXP { return name == token_symbol() ? value : nullptr; },
      nullptr);
  return token == nullptr ? R_NilValue : token;
#else
  SEXP cell = ATTRIB(object);
  while (cell != R_NilValue && TAG(cell) != token_symbol()) cell = CDR(cell);
  return CAR(cell);
#endif
}

bool is_shared(SEXP token) { return token == R_NilValue || MAYBE_SHARED(token) != 0; }

// Even a deep duplicate keeps an external pointer, and identical() finds all null ones equal.
void give_new_token(SEXP object) {
  Rf_setAttrib(object, token_symbol(), R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
}

// A shallow duplicate of `source`, after `change`. It is not the value of protect_jumps(), which
// would leave a reference on it.
template <typename Change>
SEXP changed_duplicate(SEXP source, const Change& change) {
  SEXP object = R_NilValue;
  protect_jumps([&] {
    object = PROTECT(Rf_shallow_duplicate(source));
    change(object);
    UNPROTECT(1);
    return R_NilValue;
  });
  return object;
}

// new() is slow, so each class is instantiated once for each context.
SEXP prototype_of(SEXP pointer, bool is_vector, bool is_view) {
  static std::map<std::array<int, 5>, SEXP> prototypes;
  const Kind kind = from_r<Unsettled>(pointer).kind();
  SEXP& prototype = prototypes[{kind.context->number(), static_cast<int>(kind.place),
                                static_cast<int>(kind.type), int{is_vector}, int{is_view}}];
  if (prototype == nullptr) {
    prototype = protect_jumps([&] {
      SEXP made = call_package("prototype_for", {pointer, Rf_ScalarLogical(int{is_vector}),
                                                 Rf_ScalarLogical(int{is_view})});
      R_PreserveObject(made);
      return made;
    });
  }
  return prototype;
}

SEXP instantiate(SEXP prototype, SEXP pointer) {
  return changed_duplicate(prototype, [pointer](SEXP object) {
    Rf_setAttrib(object, address_symbol(), pointer);
    give_new_token(object);
  });
}

// `object` with the class and slots of `prototype`, and the pointer and sharing of `owner`.
SEXP succeed(SEXP object, SEXP prototype, SEXP owner) {
  SEXP token = token_of(owner);
  const bool shared = is_shared(token);
  return changed_duplicate(object, [&](SEXP out) {
    Rf_copyMostAttrib(prototype, out);
    Rf_setAttrib(out, address_symbol(), address_slot(owner));
    if (shared) {
      Rf_setAttrib(out, token_symbol(), token);
    } else {
      give_new_token(out);
    }
  });
}

}  // namespace

SEXP wrap_pointer(SEXP pointer, bool is_vector, bool is_view) {
  const Rcpp::Shield<SEXP> address(pointer);
  ++from_r<Unsettled>(address).storage().objects;
  return instantiate(prototype_of(address, is_vector, is_view), address);
}

SEXP wrap_complex_pointer(SEXP prototype, SEXP pointer) {
  return instantiate(prototype, Rcpp::Shield<SEXP>(pointer));
}

SEXP address_slot(SEXP object) { return Rf_getAttrib(object, address_symbol()); }

bool is_sole_owner(SEXP object, SEXP original) {
  // The parts of a complex matrix have no views.
  const bool is_complex = class_of(object) == ObjectClass::Complex;
  if (!is_complex && from_r<Unsettled>(address_slot(object)).storage().objects > 1) return false;
  SEXP token = token_of(object);
  if (!is_shared(token)) return true;
  if (token == R_NilValue || original == object || token_of(original) != token) return false;

  // Once the duplicate has let go of the token, it is shared only if a third object holds it.
  protect_jumps([&] {
    give_new_token(object);
    if (is_shared(token)) Rf_setAttrib(object, token_symbol(), token);
    return R_NilValue;
  });
  return !is_shared(token);
}

void mark_shared(SEXP object) { MARK_NOT_MUTABLE(token_of(object)); }

SEXP successor(SEXP object, SEXP like) { return succeed(object, like, like); }

SEXP retyped_successor(SEXP object, bool is_vector, bool is_view) {
  return succeed(object, prototype_of(address_slot(object), is_vector, is_view), object);
}

}  // namespace clstats
