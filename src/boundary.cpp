#include "boundary.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#include "api.h"
#include "r_client.h"
#include "runtime/error.h"
#include "saving.h"

namespace clstats {
namespace {

std::vector<R_CallMethodDef>& entries() {
  static std::vector<R_CallMethodDef> list;
  return list;
}

SEXP describe_failure(ErrorKind kind, const char* message, const std::string& detail = "") {
  return Rcpp::wrap(std::vector<std::string>{kind_name(kind), message, detail});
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
    result = describe_failure(error.kind(), error.what(), error.detail());
  } catch (const std::bad_alloc&) {
    result = describe_failure(ErrorKind::Memory, "The host is out of memory.");
  } catch (const std::exception& error) {
    result = describe_failure(ErrorKind::Internal, error.what());
  }
  PROTECT(result);
  r_client().end_call(!failed);
  if (jump != nullptr) Rcpp::internal::resumeJump(jump);
  if (failed) call_package("abort_native", {result});
  UNPROTECT(1);
  return result;
}

template <>
Size from_r(SEXP value) {
  return static_cast<Size>(Rcpp::as<double>(value));
}

template <>
DType from_r(SEXP value) {
  const auto name = Rcpp::as<std::string>(value);
  for (const DType type : kTypes) {
    if (name == type_name(type)) return type;
  }
  throw Error(ErrorKind::Internal, "Unknown element type.");
}

template <>
Kind from_r(SEXP value) {
  return {&Context::get(Rcpp::as<int>(VECTOR_ELT(value, 0))),
          Rcpp::as<bool>(VECTOR_ELT(value, 1)) ? Place::Device : Place::Host,
          from_r<DType>(VECTOR_ELT(value, 2))};
}

void add_entry(const char* name, void* function, int arguments) {
  entries().push_back({name, reinterpret_cast<DL_FUNC>(function), arguments});
}

}  // namespace clstats

extern "C" attribute_visible void R_init_clstats(DllInfo* library) {
  clstats::add_entry(nullptr, nullptr, 0);
  R_registerRoutines(library, nullptr, clstats::entries().data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  R_forceSymbols(library, TRUE);
  clstats::register_saver(library);
  clstats::register_api();
}
