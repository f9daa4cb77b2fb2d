#include "runtime/thread_pool.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <system_error>

#include "runtime/client.h"
#include "runtime/error.h"

namespace clstats {

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopping_ = true;
  }
  submitted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::start_threads(Size pieces) {
  // Finding the number of cores loads a package, which a small first call should not wait for.
  const double setting = pieces > 1 ? client().number("threads") : 1;
  const auto allowed = static_cast<Size>(std::min<double>(kMaxThreads, setting));
  try {
    while (static_cast<Size>(threads_.size()) < std::min(allowed, pieces)) {
      threads_.emplace_back([this] { work(); });
    }
  } catch (const std::system_error&) {
    if (threads_.empty()) {
      throw Error(ErrorKind::Memory, "The host has too little memory left to start a thread.");
    }
  }
}

ThreadPool::Ticket ThreadPool::submit(Size count, Size grain, Task task) {
  pieces_ += static_cast<double>(count) / static_cast<double>(grain);
  start_threads(static_cast<Size>(std::ceil(pieces_)));
  const std::lock_guard<std::mutex> lock(mutex_);
  if (count > 0) jobs_.push_back({std::move(task), count, grain, 0, 0});
  submitted_.notify_all();
  return jobs_.size();
}

void ThreadPool::work() {
  std::unique_lock<std::mutex> lock(mutex_);
  while (true) {
    submitted_.wait(lock, [this] { return stopping_ || next_job_ < jobs_.size(); });
    if (stopping_) return;
    Job& job = jobs_[next_job_];
    const Range piece = part(job.started, job.grain, job.count);
    job.started = piece.end;
    if (job.started == job.count) ++next_job_;

    lock.unlock();
    std::exception_ptr failure;
    try {
      job.task(piece);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();

    if (failure && !failure_) failure_ = failure;
    job.finished += piece.size();
    while (jobs_done_ < jobs_.size() && jobs_[jobs_done_].finished == jobs_[jobs_done_].count) {
      ++jobs_done_;
    }
    if (failure_ || job.finished == job.count) progressed_.notify_all();
  }
}

void ThreadPool::wait(Ticket ticket) {
  while (true) {
    {
      std::unique_lock<std::mutex> lock(mutex_);
      progressed_.wait_for(lock, std::chrono::milliseconds(50),
                           [&] { return failure_ || jobs_done_ >= ticket; });
      if (failure_) std::rethrow_exception(failure_);
      if (jobs_done_ >= ticket) return;
    }
    client().check_interrupt();
  }
}

void parallel_for(Size count, Size grain, FunctionRef<void(Range)> task) {
  if (count > grain) {
    ThreadPool threads;
    threads.wait(threads.submit(count, grain, task));
  } else if (count > 0) {
    task({0, count});
  }
}

}  // namespace clstats
