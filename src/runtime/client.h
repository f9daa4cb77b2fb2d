// What the lower layers need from the program that calls them. r/client.h implements it.
#pragma once

#include <memory>
#include <string>

#include "runtime/dtype.h"

namespace clstats {

struct HostAllocation {
  std::shared_ptr<void> owner;
  char* data = nullptr;
};

// Only the calling thread may use a client. Any member may throw.
class Client {
 public:
  virtual ~Client() = default;

  // Settings, by the names in R/utils-options.R.
  virtual double number(const char* setting) = 0;
  virtual std::string string(const char* setting) = 0;

  // Runs once, before the first OpenCL call, with the bytes that `ulimit -v` leaves.
  virtual void prepare_drivers(double address_space) = 0;

  // Memory that the client's garbage collector accounts for.
  virtual HostAllocation allocate(DType type, Size count) = 0;

  // Destroys unreachable objects: the young ones, or all of them.
  virtual void collect_garbage(bool full) = 0;

  // How many calls have ended. Only what outlives a call can become garbage.
  Size ended_calls = 0;

  // Throws if the user has interrupted.
  virtual void check_interrupt() = 0;

  // The share of the current call that is done, or of the part of it that these two span.
  virtual void report_progress(double share) = 0;
  double part_begins = 0, part_ends = 1;

  // That a program has taken this long to compile.
  virtual void report_build(double seconds) = 0;

  // Bytes that the current call has brought from a device to the host.
  virtual void count_download(Size bytes) = 0;

  // Shown once, when the current call has succeeded.
  virtual void warn(const std::string& message) = 0;
};

Client& client();

// While it lives, the progress that is reported is that of this part of the work in hand.
class ProgressPart {
 public:
  ProgressPart(double from, double to) {
    client().part_begins = begins_ + from * (ends_ - begins_);
    client().part_ends = begins_ + to * (ends_ - begins_);
  }
  ProgressPart(Range part, Size all)
      : ProgressPart(static_cast<double>(part.begin) / static_cast<double>(all),
                     static_cast<double>(part.end) / static_cast<double>(all)) {}
  ProgressPart(const ProgressPart&) = delete;
  ProgressPart& operator=(const ProgressPart&) = delete;
  ~ProgressPart() {
    client().part_begins = begins_;
    client().part_ends = ends_;
  }

 private:
  double begins_ = client().part_begins, ends_ = client().part_ends;
};

}  // namespace clstats
