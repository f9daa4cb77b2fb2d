#include "r/wrapping.h"

#include <map>

namespace clstats {
namespace {

SEXP address_symbol() {
  static SEXP name = Rf_install("address");
  return name;
}

}  // namespace

// new() is slow, so each class is instantiated once for each context.
SEXP wrap_pointer(SEXP pointer, bool is_vector, bool is_view) {
  static std::map<std::array<int, 5>, SEXP> prototypes;
  const Rcpp::Shield<SEXP> address(pointer);
  const Kind kind = from_r<Matrix>(address).kind();
  SEXP& prototype = prototypes[{kind.context->number(), static_cast<int>(kind.place),
                                static_cast<int>(kind.type), int{is_vector}, int{is_view}}];
  return protect_jumps([&] {
    if (prototype == nullptr) {
      SEXP made = call_package("prototype_for", {address, Rf_ScalarLogical(int{is_vector}),
                                                 Rf_ScalarLogical(int{is_view})});
      R_PreserveObject(made);
      prototype = made;
    }
    SEXP object = PROTECT(Rf_shallow_duplicate(prototype));
    Rf_setAttrib(object, address_symbol(), address);
    UNPROTECT(1);
    return object;
  });
}

SEXP address_slot(SEXP object) { return Rf_getAttrib(object, address_symbol()); }

}  // namespace clstats
