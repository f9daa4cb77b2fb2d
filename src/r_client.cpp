#include "r_client.h"

namespace clstats {
namespace {

constexpr std::chrono::milliseconds kProgressInterval(200);

template <typename T>
T read_setting(std::map<std::string, T>& known, const char* name) {
  const auto found = known.find(name);
  if (found != known.end()) return found->second;
  const Rcpp::Shield<SEXP> key(Rf_mkString(name));
  const Rcpp::Shield<SEXP> value(protect_jumps([&] { return call_package("setting", {key}); }));
  return known[name] = Rcpp::as<T>(value);
}

}  // namespace

RClient& r_client() {
  static auto* instance = new RClient;
  return *instance;
}

Client& client() { return r_client(); }

double RClient::number(const char* setting) { return read_setting(numbers_, setting); }

std::string RClient::string(const char* setting) { return read_setting(strings_, setting); }

void RClient::prepare_drivers() {
  protect_jumps([] { return call_package("prepare_drivers"); });
}

// R has no floats, so they lie in a vector of integers.
HostAllocation RClient::allocate(DType type, Size count) {
  const SEXPTYPE stored = type == DType::Double    ? REALSXP
                          : type == DType::Logical ? LGLSXP
                                                   : INTSXP;
  const Rcpp::Shield<SEXP> vector(protect_jumps([&] { return Rf_allocVector(stored, count); }));
  return hold_vector(vector);
}

void RClient::collect_garbage(bool full) {
  const Rcpp::Shield<SEXP> all(Rf_ScalarLogical(full ? TRUE : FALSE));
  protect_jumps([&] { return call_package("collect_garbage", {all}); });
}

void RClient::check_interrupt() {
  protect_jumps([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

void RClient::report_progress(double share) {
  const Clock::time_point now = Clock::now();
  if (now - last_report_ < kProgressInterval) return;
  last_report_ = now;
  reported_ = true;
  const Rcpp::Shield<SEXP> done(Rf_ScalarReal(share));
  const Rcpp::Shield<SEXP> seconds(
      Rf_ScalarReal(std::chrono::duration<double>(now - started_).count()));
  protect_jumps([&] { return call_package("show_progress", {done, seconds}); });
}

void RClient::begin_call() {
  numbers_.clear();
  strings_.clear();
  started_ = last_report_ = Clock::now();
}

void RClient::end_call(bool succeeded) {
  const bool warns = succeeded && !warnings_.empty();
  SEXP messages = PROTECT(warns ? Rcpp::wrap(warnings_) : R_NilValue);
  warnings_.clear();
  if (std::exchange(reported_, false)) call_package("end_progress");
  if (warns) call_package("caution", {messages});
  UNPROTECT(1);
}

HostAllocation hold_vector(SEXP vector) {
  const void* data = nullptr;
  protect_jumps([&] {
    data = DATAPTR_RO(vector);
    return R_NilValue;
  });
  return {std::make_shared<Rcpp::RObject>(vector), static_cast<char*>(const_cast<void*>(data))};
}

SEXP held_vector(const HostAllocation& memory) {
  return *static_cast<Rcpp::RObject*>(memory.owner.get());
}

}  // namespace clstats
