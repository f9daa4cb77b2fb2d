#include "r/client.h"

namespace clstats {
namespace {

constexpr std::chrono::milliseconds kProgressInterval(200);

// An ALTREP vector, such as 1:n, gets its elements when they are first asked for.
SEXP materialise(void* vector) {
  DATAPTR_RO(static_cast<SEXP>(vector));
  return R_NilValue;
}

// Only if the option is set, so that other calls pay nothing for it. May jump.
void report_download(Size bytes) {
  static SEXP option = Rf_install("clstats.report_transfers");
  if (Rf_GetOption1(option) == R_NilValue) return;
  SEXP count = PROTECT(Rf_ScalarReal(static_cast<double>(bytes)));
  call_package("report_transfer", {count});
  UNPROTECT(1);
}

}  // namespace

// R works a setting out again only when its option has changed, because that takes as long as a
// small operation.
SEXP RClient::read_setting(const char* name) {
  Setting& known = settings_[name];
  if (known.symbol == nullptr) known.symbol = Rf_install((std::string("clstats.") + name).c_str());
  SEXP option = Rf_GetOption1(known.symbol);
  if (known.value.isNULL() || option != known.option) {
    const Rcpp::Shield<SEXP> key(Rf_mkString(name));
    known.value = protect_jumps([&] { return call_package("setting", {key}); });
    known.option = option;
  }
  return known.value;
}

RClient& r_client() {
  static auto* instance = new RClient;
  return *instance;
}

Client& client() { return r_client(); }

double RClient::number(const char* setting) { return from_r<double>(read_setting(setting)); }

std::string RClient::string(const char* setting) {
  return from_r<std::string>(read_setting(setting));
}

void RClient::prepare_drivers(double address_space) {
  const Rcpp::Shield<SEXP> bytes(Rf_ScalarReal(address_space));
  protect_jumps([&] { return call_package("prepare_drivers", {bytes}); });
}

// R has no floats, so they lie in a vector of integers.
HostAllocation RClient::allocate(DType type, Size count) {
  const SEXPTYPE stored = type == DType::Double    ? REALSXP
                          : type == DType::Logical ? LGLSXP
                                                   : INTSXP;
  const Rcpp::Shield<SEXP> vector(allocate_vector(stored, count));
  return hold_vector(vector);
}

// R drops no object during one call. One full collection destroys those that it has dropped and a
// second frees their host memory, so a third would find nothing.
void RClient::collect_garbage(bool full) {
  if (full_collections_ == 2) return;
  if (full) ++full_collections_;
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
  // The clock starts at the first report, which comes after the kernels have been built.
  if (!std::exchange(timing_, true)) started_ = last_report_ = now;
  if (now - last_report_ < kProgressInterval) return;
  last_report_ = now;
  reported_ = true;
  const Rcpp::Shield<SEXP> done(Rf_ScalarReal(part_begins + share * (part_ends - part_begins)));
  const Rcpp::Shield<SEXP> seconds(
      Rf_ScalarReal(std::chrono::duration<double>(now - started_).count()));
  protect_jumps([&] { return call_package("show_progress", {done, seconds}); });
}

void RClient::report_build(double seconds) {
  const Rcpp::Shield<SEXP> time(Rf_ScalarReal(seconds));
  protect_jumps([&] { return call_package("explain_builds", {time}); });
}

void RClient::end_call(bool succeeded) {
  ++ended_calls;
  full_collections_ = 0;
  const bool warns = succeeded && !warnings_.empty();
  SEXP messages = PROTECT(warns ? Rcpp::wrap(warnings_) : R_NilValue);
  warnings_.clear();
  timing_ = false;
  const Size downloaded = std::exchange(downloaded_, 0);
  part_begins = 0;
  part_ends = 1;
  if (std::exchange(reported_, false)) call_package("end_progress");
  if (warns) call_package("warn", {messages});
  if (succeeded && downloaded > 0) report_download(downloaded);
  UNPROTECT(1);
}

HostAllocation hold_vector(SEXP vector) {
  if (ALTREP(vector) != 0) protect_allocation(materialise, vector);
  return {std::make_shared<Rcpp::RObject>(vector),
          static_cast<char*>(const_cast<void*>(DATAPTR_RO(vector)))};
}

SEXP held_vector(const HostAllocation& memory) {
  return *static_cast<Rcpp::RObject*>(memory.owner.get());
}

}  // namespace clstats
