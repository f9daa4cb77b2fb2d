#include "runtime/transfer.h"

#include "runtime/context.h"

namespace clstats {
namespace {

// A lane holds two chunks: the link fills or drains one while the thread copies the other.
constexpr Size kChunkBytes = 2 * kMiB;
// A piece spans several huge pages, so that threads seldom fault on the same one.
constexpr Size kPieceBytes = 8 * kMiB;

struct Move {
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
  void complete() const { check(clFinish(queue), "transfer data"); }
};

void move_piece(const Move& move, Direction direction, const ChunkHandler& handler) {
  const Size chunks = ceil_div(move.piece.size(), kChunkBytes);
  if (direction == Direction::ToHost) {
    move.begin(clEnqueueReadBuffer, 0);
    for (Size index = 0; index < chunks; ++index) {
      move.complete();
      if (index + 1 < chunks) move.begin(clEnqueueReadBuffer, index + 1);
      handler(move.chunk(index), move.memory(index));
    }
  } else {
    for (Size index = 0; index < chunks; ++index) {
      handler(move.chunk(index), move.memory(index));
      move.complete();
      move.begin(clEnqueueWriteBuffer, index);
    }
    move.complete();
  }
}

}  // namespace

TransferQueues::Lane TransferQueues::take() {
  const std::lock_guard<std::mutex> lock(mutex_);
  Lane lane;
  if (!idle_.empty()) {
    lane = std::move(idle_.back());
    idle_.pop_back();
    return lane;
  }
  cl_int status = CL_SUCCESS;
  lane.queue = context_.new_queue();
  lane.memory.reset(
      clCreateBuffer(context_.handle(), CL_MEM_ALLOC_HOST_PTR, 2 * kChunkBytes, nullptr, &status));
  check(status, "set up a transfer");
  lane.pinned = static_cast<char*>(
      clEnqueueMapBuffer(lane.queue.get(), lane.memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                         0, 2 * kChunkBytes, 0, nullptr, nullptr, &status));
  check(status, "set up a transfer");
  return lane;
}

void TransferQueues::put_back(Lane lane) {
  const std::lock_guard<std::mutex> lock(mutex_);
  idle_.push_back(std::move(lane));
}

ThreadPool::Ticket TransferQueues::start(ThreadPool& threads, Direction direction, cl_mem buffer,
                                         Range bytes, ChunkHandler handler) {
  context_.finish();
  (direction == Direction::ToHost ? context_.usage().downloaded : context_.usage().uploaded) +=
      bytes.size();
  return threads.submit(bytes.size(), kPieceBytes, [=, handler = std::move(handler)](Range piece) {
    Lane lane = take();
    try {
      move_piece({lane.queue.get(), lane.pinned, buffer, bytes.begin, piece}, direction, handler);
    } catch (...) {
      clFinish(lane.queue.get());  // Nothing may still be writing to the lane when it is freed.
      throw;
    }
    put_back(std::move(lane));
  });
}

}  // namespace clstats
