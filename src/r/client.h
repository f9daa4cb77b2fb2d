// R as the client of the lower layers.
#pragma once

#include <chrono>
#include <map>
#include <set>

#include "r/boundary.h"

namespace clstats {

class RClient final : public Client {
 public:
  double number(const char* setting) override;
  std::string string(const char* setting) override;
  void prepare_drivers(double address_space) override;
  HostAllocation allocate(DType type, Size count) override;
  void collect_garbage(bool full) override;
  void check_interrupt() override;
  void report_progress(double share) override;
  void count_download(Size bytes) override { downloaded_ += bytes; }
  void report_build(double seconds) override;
  void warn(const std::string& message) override { warnings_.insert(message); }

  // After each call from R. May jump.
  void end_call(bool succeeded);

 private:
  using Clock = std::chrono::steady_clock;

  struct Setting {
    SEXP symbol = nullptr;
    Rcpp::RObject option, value;
  };

  SEXP read_setting(const char* name);

  std::map<std::string, Setting> settings_;
  std::set<std::string> warnings_;
  Clock::time_point started_, last_report_;
  bool timing_ = false;
  bool reported_ = false;
  int full_collections_ = 0;
  Size downloaded_ = 0;
};

RClient& r_client();

// Keeps a logical, integer or double vector alive for as long as the result is.
HostAllocation hold_vector(SEXP vector);

// The vector behind an allocation of this client.
SEXP held_vector(const HostAllocation& memory);

}  // namespace clstats
