// The boundary with R: entry points, their arguments and results, and errors as conditions.
#pragma once

#ifndef R_NO_REMAP
#define R_NO_REMAP
#endif
#ifndef STRICT_R_HEADERS
#define STRICT_R_HEADERS
#endif
#include <R_ext/Rdynload.h>

#include <Rcpp/Lightest>

#include "matrix/select.h"

namespace clstats {

// Runs R code that may jump, as an error or an interrupt does, so that destructors still run.
template <typename Body>
SEXP protect_jumps(Body body) {
  return Rcpp::unwindProtect([](void* data) { return (*static_cast<Body*>(data))(); }, &body);
}

// The same for code that fails only when R is out of memory, which becomes an error of ours.
SEXP protect_allocation(SEXP (*body)(void*), void* data);

// Use this, not Rcpp, for any vector whose length depends on the data.
SEXP allocate_vector(SEXPTYPE type, Size length);

SEXP list_of(std::initializer_list<Rcpp::RObject> elements);

// Calls a function of the package's namespace. May jump.
SEXP call_package(const char* name, std::initializer_list<SEXP> arguments = {});

// Runs `body`. Once C++ has unwound, its warnings and exception become R conditions.
SEXP guarded(SEXP (*body)(void*), void* data);

template <typename Body>
SEXP guarded(Body body) {
  return guarded([](void* data) -> SEXP { return (*static_cast<Body*>(data))(); }, &body);
}

// What guarded() calls once C++ has unwound, before it signals a failure. It may jump.
using CallEndHook = void (*)(bool succeeded);
void set_call_end_hook(CallEndHook hook);

template <typename T>
[[gnu::noinline]] T from_r(SEXP value) {
  return Rcpp::as<T>(value);
}
template <>
SEXP from_r(SEXP value);
template <>
Size from_r(SEXP value);
template <>
DType from_r(SEXP value);
template <>
Kind from_r(SEXP value);  // list(context, on_device, type)
template <>
Matrix from_r(SEXP value);  // An external pointer. Deferred work is settled.

// The same, for an entry point that can take a deferred matrix.
struct Unsettled : Matrix {};
template <>
Unsettled from_r(SEXP value);

// The same, for one that only stages blocks of it. A sparse matrix stays so, and others are
// settled.
struct Staged : Matrix {};
template <>
Staged from_r(SEXP value);

// The same, through the write gate.
struct Writable : Matrix {};
template <>
Writable from_r(SEXP value);

template <typename T>
[[gnu::noinline]] SEXP to_r(const T& value) {
  return Rcpp::wrap(value);
}
SEXP to_r(const std::vector<int>& values);
SEXP to_r(const std::vector<double>& values);
SEXP to_r(const std::vector<std::string>& values);
SEXP to_r(const Matrix& value);  // A new external pointer.

// An R list, built an element at a time. Either all its elements have names, or none.
class ListBuilder {
 public:
  [[gnu::noinline]] ~ListBuilder();

  [[gnu::noinline]] ListBuilder& add(SEXP value);
  [[gnu::noinline]] ListBuilder& add(const char* name, SEXP value);
  template <typename T>
  ListBuilder& add(const char* name, const T& value) {
    return add(name, to_r(value));
  }
  ListBuilder& add(const char* name, Size value) { return add(name, static_cast<double>(value)); }

  SEXP list() const;

 private:
  std::vector<Rcpp::RObject> values_;
  std::vector<std::string> names_;
};

// Makes a C++ function callable from R, as .Call(name, ...).
template <auto Function>
struct Entry;

void add_entry(const char* name, void* function, int arguments);

// Tells R of every entry point.
void register_entries(DllInfo* library);

template <typename Result, typename... Parameters, Result (*Function)(Parameters...)>
struct Entry<Function> {
  template <typename>
  using AsR = SEXP;

  explicit Entry(const char* name) noexcept {
    add_entry(name, reinterpret_cast<void*>(&call), sizeof...(Parameters));
  }

  static SEXP call(AsR<Parameters>... arguments) {
    return guarded([&]() -> SEXP {
      if constexpr (std::is_void_v<Result>) {
        Function(from_r<std::decay_t<Parameters>>(arguments)...);
        return R_NilValue;
      } else {
        return to_r(Function(from_r<std::decay_t<Parameters>>(arguments)...));
      }
    });
  }
};

#define CLSTATS_ENTRY(function) const Entry<&function> entry_##function(#function)

}  // namespace clstats
