#include "runtime/transfer.h"

#include "runtime/context.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

// With less, the threads queue at the driver's lock. With more, their buffers outgrow the cache.
constexpr Size kPinnedBytes = 4 * kMiB;
// A piece spans several huge pages, so that threads seldom fault on the same one.
constexpr Size kPieceBytes = 8 * kMiB;

// Between a queue's pinned memory and the bytes of `buffer` from `origin` on.
struct Link {
  const Context& context;
  cl_command_queue queue;
  char* pinned;
  cl_mem buffer;
  Size origin;

  template <typename Enqueue>
  void begin(Enqueue enqueue, Range bytes, char* data) const {
    check(enqueue(queue, buffer, CL_FALSE, origin + bytes.begin, bytes.size(), data, 0, nullptr,
                  nullptr),
          "transfer data");
    check(clFlush(queue), "transfer data");
  }
  void complete() const { check(context.drain(queue), "transfer data"); }
};

// The page faults outlast the link, so a second buffer would hide nothing more.
void download_piece(const Link& link, Range piece, const ChunkHandler& handler) {
  for (Size at = piece.begin; at < piece.end; at += kPinnedBytes) {
    const Range chunk = part(at, kPinnedBytes, piece.end);
    link.begin(clEnqueueReadBuffer, chunk, link.pinned);
    handler.touch(chunk);
    link.complete();
    handler.copy(chunk, link.pinned);
  }
}

// The link drains one half of the pinned memory while the thread fills the other.
void upload_piece(const Link& link, Range piece, const ChunkHandler& handler, std::mutex& writing) {
  constexpr Size half = kPinnedBytes / 2;
  const bool takes_turns = !link.context.device().allows_concurrent_writes;
  for (Size at = piece.begin; at < piece.end; at += half) {
    const Range chunk = part(at, half, piece.end);
    char* const data = link.pinned + (at - piece.begin) % kPinnedBytes;
    handler.copy(chunk, data);
    if (takes_turns) {
      const std::lock_guard<std::mutex> lock(writing);
      link.begin(clEnqueueWriteBuffer, chunk, data);
      link.complete();
    } else {
      link.complete();
      link.begin(clEnqueueWriteBuffer, chunk, data);
    }
  }
  if (!takes_turns) link.complete();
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
      clCreateBuffer(context_.handle(), CL_MEM_ALLOC_HOST_PTR, kPinnedBytes, nullptr, &status));
  check(status, "set up a transfer");
  queue.pinned = static_cast<char*>(clEnqueueMapBuffer(queue.handle.get(), queue.memory.get(),
                                                       CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                       kPinnedBytes, 0, nullptr, nullptr, &status));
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
    const Link link{context_, queue.handle.get(), queue.pinned, buffer, bytes.begin};
    try {
      if (direction == Direction::ToHost) {
        download_piece(link, piece, handler);
      } else {
        upload_piece(link, piece, handler, writing_);
      }
    } catch (...) {
      // Nothing may still be writing to its memory when it is freed.
      context_.drain(queue.handle.get());
      throw;
    }
    put_back(std::move(queue));
  });
}

}  // namespace clstats
