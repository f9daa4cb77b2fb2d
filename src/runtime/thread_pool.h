// A thread pool for one operation, and a parallel for loop. The threads start with the first job
// and end with the pool.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/function_ref.h"
#include "runtime/size.h"

namespace clstats {

// More threads drain a device no faster.
constexpr Size kMaxThreads = 16;

// Declare a ThreadPool after the memory that its jobs use: destruction drops the pieces that have
// not begun and waits for the others.
class ThreadPool {
 public:
  using Task = std::function<void(Range)>;  // Must not call the client.
  using Ticket = std::size_t;

  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Starts `task` on [0, count), in pieces of `grain`. Jobs start in the order of submission.
  Ticket submit(Size count, Size grain, Task task);

  // Returns when that job and all earlier ones are done. Rethrows a task's exception, and can
  // be interrupted.
  void wait(Ticket ticket);

 private:
  struct Job {
    Task task;
    Size count, grain;
    Size started, finished;
  };

  void work();
  void start_threads(Size pieces);

  std::mutex mutex_;
  std::condition_variable submitted_, progressed_;
  std::deque<Job> jobs_;
  Ticket next_job_ = 0;   // The first with pieces to hand out.
  Ticket jobs_done_ = 0;  // The first with unfinished pieces.
  std::exception_ptr failure_;
  bool stopping_ = false;
  double pieces_ = 0;  // Of all jobs so far, in grains.
  std::vector<std::thread> threads_;
};

// Runs `task` on [0, count) in pieces of `grain`, on threads if there are several pieces.
void parallel_for(Size count, Size grain, FunctionRef<void(Range)> task);

}  // namespace clstats
