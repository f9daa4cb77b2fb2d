#include "runtime/transfer.h"

#include "runtime/context.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

// A queue's staging buffer holds two chunks: the link fills or drains one while the thread copies
// the other.
constexpr Size kChunkBytes = 2 * kMiB;
// A piece spans several huge pages, so that threads seldom fault on the same one.
constexpr Size kPieceBytes = 8 * kMiB;

struct DoubleBuffer {
  const Context& context;
  cl_command_queue queue;
  char* pinned;
  cl_mem buffer;
  Size origin;
  Range piece;

  Range chunk(Size index) const {
    return part(piece.begin + index * kChunkBytes, kChunkBytes, piece.end);
  }
  char* memory(Size index) const { return pinned + index % 2 * kChunkBytes; }

  template <typename Enqueue>
  void begin(Enqueue enqueue, Size index) const {
    const Range bytes = chunk(index);
    check(enqueue(queue, buffer, CL_FALSE, origin + bytes.begin, bytes.size(), memory(index), 0,
                  nullptr, nullptr),
          "transfer data");
    check(clFlush(queue), "transfer data");
  }
  void complete() const { check(context.drain(queue), "transfer data"); }
};

void transfer_piece(const DoubleBuffer& staging, Direction direction, const ChunkHandler& handler,
                    std::mutex& writing) {
  const Size chunks = ceil_div(staging.piece.size(), kChunkBytes);
  if (direction == Direction::ToHost) {
    staging.begin(clEnqueueReadBuffer, 0);
    for (Size index = 0; index < chunks; ++index) {
      staging.complete();
      if (index + 1 < chunks) staging.begin(clEnqueueReadBuffer, index + 1);
      handler(staging.chunk(index), staging.memory(index));
    }
  } else if (!staging.context.device().allows_concurrent_writes) {
    for (Size index = 0; index < chunks; ++index) {
      handler(staging.chunk(index), staging.memory(index));
      const std::lock_guard<std::mutex> lock(writing);
      staging.begin(clEnqueueWriteBuffer, index);
      staging.complete();
    }
  } else {
    for (Size index = 0; index < chunks; ++index) {
      handler(staging.chunk(index), staging.memory(index));
      staging.complete();
      staging.begin(clEnqueueWriteBuffer, index);
    }
    staging.complete();
  }
}

}  // namespace

TransferQueues::Queue TransferQueues::take() {
  const std::lock_guard<std::mutex> lock(mutex_);
  Queue queue;
  if (!idle_.empty()) {
    queue = std::move(idle_.back());
    idle_.pop_back();
    return queue;
  }
  require_address_space(4 * kPieceBytes, "A transfer");
  cl_int status = CL_SUCCESS;
  queue.handle = context_.new_queue();
  queue.memory.reset(
      clCreateBuffer(context_.handle(), CL_MEM_ALLOC_HOST_PTR, 2 * kChunkBytes, nullptr, &status));
  check(status, "set up a transfer");
  queue.pinned = static_cast<char*>(clEnqueueMapBuffer(
      queue.handle.get(), queue.memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
      2 * kChunkBytes, 0, nullptr, nullptr, &status));
  check(status, "set up a transfer");
  return queue;
}

void TransferQueues::put_back(Queue queue) {
  const std::lock_guard<std::mutex> lock(mutex_);
  idle_.push_back(std::move(queue));
}

ThreadPool::Ticket TransferQueues::start(ThreadPool& threads, Direction direction, cl_mem buffer,
                                         Range bytes, ChunkHandler handler) {
  context_.finish();
  context_.count_transfer(direction, bytes.size());
  return threads.submit(bytes.size(), kPieceBytes, [=, handler = std::move(handler)](Range piece) {
    Queue queue = take();
    try {
      transfer_piece({context_, queue.handle.get(), queue.pinned, buffer, bytes.begin, piece},
                     direction, handler, writing_);
    } catch (...) {
      // Nothing may still be writing to its memory when it is freed.
      context_.drain(queue.handle.get());
      throw;
    }
    put_back(std::move(queue));
  });
}

}  // namespace clstats
