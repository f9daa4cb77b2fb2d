#include "r/boundary.h"

#include <array>
#include <cstdio>

#include "runtime/error.h"

namespace clstats {
namespace {

CallEndHook call_end_hook = nullptr;

std::vector<R_CallMethodDef>& entries() {
  static std::vector<R_CallMethodDef> list;
  return list;
}

// Must not throw, even when the host has no memory left.
SEXP describe_failure(ErrorKind kind, const char* message, const char* detail = "") {
  SEXP failure = PROTECT(Rf_allocVector(STRSXP, 3));
  R_xlen_t at = 0;
  for (const char* part : {kind_name(kind), message, detail}) {
    SET_STRING_ELT(failure, at++, Rf_mkChar(part));
  }
  UNPROTECT(1);
  return failure;
}

SEXP refuse_allocation(SEXP error, void* /*data*/) {
  SEXP reason = PROTECT(call_package("conditionMessage", {error}));
  std::array<char, 256> message{};
  std::snprintf(message.data(), message.size(), "The host is out of memory. R says: %s",
                CHAR(Rf_asChar(reason)));
  SEXP failure = PROTECT(describe_failure(ErrorKind::Memory, message.data()));
  call_package("abort_native", {failure});
  UNPROTECT(2);
  return R_NilValue;
}

template <typename T>
SEXP copy_to_r(SEXPTYPE type, T* (*elements)(SEXP), const std::vector<T>& values) {
  SEXP vector = allocate_vector(type, static_cast<Size>(values.size()));
  std::copy(values.begin(), values.end(), elements(vector));
  return vector;
}

SEXP copy_to_list(const Rcpp::RObject* elements, std::size_t count) {
  const auto length = static_cast<R_xlen_t>(count);
  SEXP list = allocate_vector(VECSXP, length);
  for (R_xlen_t k = 0; k < length; ++k) SET_VECTOR_ELT(list, k, elements[k]);
  return list;
}

}  // namespace

SEXP call_package(const char* name, std::initializer_list<SEXP> arguments) {
  static SEXP package = R_NilValue;
  if (package == R_NilValue) package = R_FindNamespace(Rcpp::Shield<SEXP>(Rf_mkString("clstats")));
  SEXP call = PROTECT(Rf_lcons(Rf_install(name), R_NilValue));
  SEXP last = call;
  for (SEXP argument : arguments) last = SETCDR(last, Rf_cons(argument, R_NilValue));
  SEXP result = Rf_eval(call, package);
  UNPROTECT(1);
  return result;
}

SEXP protect_allocation(SEXP (*body)(void*), void* data) {
  return protect_jumps(
      [&] { return R_withCallingErrorHandler(body, data, refuse_allocation, nullptr); });
}

SEXP allocate_vector(SEXPTYPE type, Size length) {
  std::pair wanted{type, length};
  return protect_allocation(
      [](void* data) {
        const auto& asked = *static_cast<decltype(wanted)*>(data);
        return Rf_allocVector(asked.first, asked.second);
      },
      &wanted);
}

SEXP list_of(std::initializer_list<Rcpp::RObject> elements) {
  return copy_to_list(elements.begin(), elements.size());
}

ListBuilder::~ListBuilder() = default;

ListBuilder& ListBuilder::add(SEXP value) {
  const Rcpp::Shield<SEXP> shield(value);  // Growing the vector allocates in R.
  values_.emplace_back(value);
  return *this;
}

ListBuilder& ListBuilder::add(const char* name, SEXP value) {
  names_.emplace_back(name);
  return add(value);
}

SEXP ListBuilder::list() const {
  const Rcpp::Shield<SEXP> list(copy_to_list(values_.data(), values_.size()));
  if (!names_.empty()) Rf_setAttrib(list, R_NamesSymbol, Rcpp::Shield<SEXP>(to_r(names_)));
  return list;
}

SEXP to_r(const std::vector<int>& values) { return copy_to_r(INTSXP, INTEGER, values); }

SEXP to_r(const std::vector<double>& values) { return copy_to_r(REALSXP, REAL, values); }

SEXP to_r(const std::vector<std::string>& values) {
  const Rcpp::Shield<SEXP> strings(allocate_vector(STRSXP, static_cast<Size>(values.size())));
  R_xlen_t at = 0;
  for (const std::string& value : values) SET_STRING_ELT(strings, at++, Rf_mkChar(value.c_str()));
  return strings;
}

void set_call_end_hook(CallEndHook hook) { call_end_hook = hook; }

SEXP guarded(SEXP (*body)(void*), void* data) {
  SEXP result = R_NilValue;
  SEXP jump = nullptr;
  bool failed = true;
  try {
    result = body(data);
    failed = false;
  } catch (const Rcpp::LongjumpException& exception) {
    jump = exception.token;
  } catch (const Error& error) {
    result = describe_failure(error.kind(), error.what(), error.detail().c_str());
  } catch (const std::bad_alloc&) {
    result = describe_failure(ErrorKind::Memory, "The host is out of memory.");
  } catch (const std::exception& error) {
    result = describe_failure(ErrorKind::Internal, error.what());
  }
  PROTECT(result);
  if (call_end_hook != nullptr) call_end_hook(!failed);
  if (jump != nullptr) {
    // protect_jumps() preserved the token while C++ unwound.
    PROTECT(jump);
    R_ReleaseObject(jump);
    R_ContinueUnwind(jump);
  }
  if (failed) call_package("abort_native", {result});
  UNPROTECT(1);
  return result;
}

template <>
SEXP from_r(SEXP value) {
  return value;
}

template <>
Size from_r(SEXP value) {
  return static_cast<Size>(from_r<double>(value));
}

template <>
DType from_r(SEXP value) {
  const auto name = from_r<std::string>(value);
  for (const DType type : kTypes) {
    if (name == type_name(type)) return type;
  }
  throw Error(ErrorKind::Internal, "Unknown element type.");
}

template <>
Kind from_r(SEXP value) {
  return {&Context::get(from_r<int>(VECTOR_ELT(value, 0))),
          from_r<bool>(VECTOR_ELT(value, 1)) ? Place::Device : Place::Host,
          from_r<DType>(VECTOR_ELT(value, 2))};
}

void add_entry(const char* name, void* function, int arguments) {
  entries().push_back({name, reinterpret_cast<DL_FUNC>(function), arguments});
}

void register_entries(DllInfo* library) {
  std::vector<R_CallMethodDef> table = entries();
  table.push_back({nullptr, nullptr, 0});
  R_registerRoutines(library, nullptr, table.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
}

}  // namespace clstats
