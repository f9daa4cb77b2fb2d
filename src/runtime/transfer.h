// Large transfers between a device buffer and pageable host memory, through pinned memory.
//
// One call into fresh memory runs at a thirtieth of the link's speed, held back by page faults.
// So several threads each move a piece through a transfer queue: a command queue and a small pinned
// staging buffer. Unless the driver is known to allow more, one queue writes to the device at a
// time.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "runtime/pool.h"
#include "runtime/thread_pool.h"

namespace clstats {

// The host's side of a transfer. It runs on any thread. The ends of a range are multiples of 8, or
// the end of the transfer.
struct ChunkHandler {
  // Fills or consumes the `bytes` of the transfer that lie at `data`.
  std::function<void(Range bytes, char* data)> copy;
  // Faults in the memory that `bytes` of a download are bound for, while the link moves them.
  std::function<void(Range bytes)> touch;
};

enum class Direction { ToHost, ToDevice };

class TransferQueues {
 public:
  explicit TransferQueues(Context& context) : context_(context) {}

  // Starts moving `bytes` of `buffer`, which must outlive the job. Waits for queued work first.
  ThreadPool::Ticket start(ThreadPool& threads, Direction direction, cl_mem buffer, Range bytes,
                           ChunkHandler handler);

 private:
  struct Queue {
    OwnedQueue handle;
    OwnedMemory memory;
    char* pinned = nullptr;
  };

  Queue take();
  void put_back(Queue queue);

  Context& context_;
  std::mutex mutex_;    // Guards `idle_`.
  std::mutex writing_;  // Held during a write, where queues must take turns.
  std::vector<Queue> idle_;
};

}  // namespace clstats
