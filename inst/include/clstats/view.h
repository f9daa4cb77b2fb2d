// What clstats/viennacl.h and clstats/eigen.h share: the loan of a matrix's memory, and its error.
#ifndef CLSTATS_VIEW_H
#define CLSTATS_VIEW_H

#include <R_ext/Rdynload.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "api.h"

namespace clstats {

class ViewError : public std::runtime_error {
 public:
  ViewError(const char* kind, const char* message) : std::runtime_error(message), kind_(kind) {}

  // As in the classes of the package's conditions: "type" stands for `clstats_error_type`.
  const std::string& kind() const { return kind_; }

 private:
  std::string kind_;
};

namespace detail {

// R reports a failure here by jumping, which must not pass the client's destructors.
inline void find_api(void* into) {
  R_FindNamespace(PROTECT(Rf_mkString("clstats")));
  UNPROTECT(1);
  const auto found = reinterpret_cast<void (*)()>(R_GetCCallable("clstats", "clstats_get_api"));
  *static_cast<const clstats_api**>(into) = reinterpret_cast<clstats_api_getter>(found)();
}

inline const clstats_api& api() {
  static const clstats_api* found = nullptr;
  if (found == nullptr && R_ToplevelExec(find_api, &found) == FALSE) {
    throw ViewError("internal", "The package clstats cannot be loaded.");
  }
  if (found->version < CLSTATS_API_VERSION) {
    throw ViewError("internal", "This code was compiled for a later version of clstats.");
  }
  return *found;
}

using Loan = std::unique_ptr<const clstats_view, void (*)(const clstats_view*)>;

template <typename T>
Loan borrow(SEXP object, bool on_device) {
  constexpr bool is_int = std::is_same<const T, const int>::value;
  constexpr bool is_float = std::is_same<const T, const float>::value;
  static_assert(is_int || is_float || std::is_same<const T, const double>::value,
                "The elements of a view are int, float or double.");
  const char* type = is_int ? "integer" : is_float ? "float" : "double";
  const clstats_view* view = api().open_view(object, on_device, type, !std::is_const<T>::value);
  if (view == nullptr) throw ViewError(api().failure_kind(), api().failure_message());
  return Loan(view, api().close_view);
}

// `Type`, but const if T is.
template <typename T, typename Type>
using ConstLike = typename std::conditional<std::is_const<T>::value, const Type, Type>::type;

}  // namespace detail
}  // namespace clstats

#endif
