// The only file that includes ViennaCL. Its own allocation and kernels are 32-bit and pad to 128,
// so it is handed finished buffers and builds nothing.
#include "matrix/device_block.h"

#include <cstring>
#include <map>
#include <variant>
#include <viennacl/backend/memory.hpp>
#include <viennacl/detail/matrix_def.hpp>

#include "runtime/error.h"
#include "runtime/host_copy.h"

namespace clstats {
namespace {

constexpr Size kSingleCallBytes = kMiB;  // Below this, threads cost more than they gain.
// For a CPU device that call is one copy, where a thread would make two.
constexpr Size kSingleCallBytesOnCpu = 16 * kMiB;

// Handles point at this object without owning it, so it is never destroyed.
viennacl::ocl::context& viennacl_context(Context& context) {
  static auto* known = new std::map<int, std::unique_ptr<viennacl::ocl::context>>;
  auto& entry = (*known)[context.number()];
  if (!entry) {
    auto made = std::make_unique<viennacl::ocl::context>();
    made->add_device(context.device().id);
    made->init(context.handle());
    // If add_queue() throws, it releases the queue without having retained it.
    check(clRetainCommandQueue(context.queue()), "open a queue");
    made->add_queue(context.device().id, context.queue());
    entry = std::move(made);
  }
  return *entry;
}

}  // namespace

struct DeviceBlock::Wrapped {
  template <typename T>
  using Base = viennacl::matrix_base<T>;

  viennacl::backend::mem_handle& handle() {
    return std::visit(
        [](auto& base) -> auto& { return base.handle(); }, matrix);
  }

  template <typename T>
  Wrapped(T /*zero*/, viennacl::backend::mem_handle& memory, Size rows, Size cols)
      : matrix(std::in_place_type<Base<std::conditional_t<std::is_enum_v<T>, cl_int, T>>>, memory,
               rows, 0, 1, rows, cols, 0, 1, cols, false) {}

  std::variant<Base<cl_int>, Base<cl_float>, Base<cl_double>> matrix;
};

DeviceBlock::DeviceBlock(Context& context, DType type, Size rows, Size cols)
    : context_(&context), buffer_(context.pool().acquire(rows * cols * size_of(type))) {
  if (!buffer_) return;
  viennacl::backend::mem_handle memory;
  memory.switch_active_handle_id(viennacl::OPENCL_MEMORY);
  memory.opencl_handle().context(viennacl_context(context));
  check(clRetainMemObject(buffer_.get()), "allocate memory");
  memory.opencl_handle() = buffer_.get();
  memory.raw_size(rows * cols * size_of(type));
  wrapped_.reset(with_type(type, [&](auto zero) { return new Wrapped(zero, memory, rows, cols); }),
                 [](Wrapped* wrapped) {
                   if (!forked_since(Milestone::DriversStarted)) delete wrapped;
                 });
}

void DeviceBlock::transfer(Direction direction, Range bytes, const ChunkHandler& handler) const {
  refuse_forked_child();
  if (bytes.size() > kSingleCallBytes) {
    ThreadPool threads;
    threads.wait(
        context_->transfer_queues().start(threads, direction, buffer_.get(), bytes, handler));
    return;
  }
  if (bytes.size() == 0) return;
  std::vector<char> staged(bytes.size());
  if (direction == Direction::ToDevice) handler.copy({0, bytes.size()}, staged.data());
  transfer(direction, bytes, staged.data());
  if (direction == Direction::ToHost) handler.copy({0, bytes.size()}, staged.data());
}

void DeviceBlock::transfer(Direction direction, Range bytes, char* data) const {
  refuse_forked_child();
  if (bytes.size() >
      (context_->device().kind == "cpu" ? kSingleCallBytesOnCpu : kSingleCallBytes)) {
    const auto copy = [&](Range piece, char* staged) {
      if (direction == Direction::ToHost) {
        copy_uncached(data + piece.begin, staged, piece.size());
      } else {
        std::memcpy(staged, data + piece.begin, piece.size());
      }
    };
    const auto touch = [&](Range piece) { touch_pages(data + piece.begin, piece.size()); };
    return transfer(direction, bytes, {copy, touch});
  }
  if (bytes.size() == 0) return;
  if (direction == Direction::ToDevice && context_->post(buffer_, bytes, data)) return;
  try {
    if (direction == Direction::ToHost) {
      viennacl::backend::memory_read(wrapped_->handle(), bytes.begin, bytes.size(), data);
    } else {
      viennacl::backend::memory_write(wrapped_->handle(), bytes.begin, bytes.size(), data);
    }
    context_->count_transfer(direction, bytes.size());
  } catch (const std::exception& error) {
    throw Error(ErrorKind::Device, "The OpenCL device failed to transfer data.", error.what());
  }
}

}  // namespace clstats
