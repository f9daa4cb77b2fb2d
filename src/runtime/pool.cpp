#include "runtime/pool.h"

#include <algorithm>
#include <utility>

#include "runtime/context.h"
#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

constexpr std::size_t kMaxIdleBuffers = 2048;
constexpr Size kTrustedBytes = kMiB;  // Too small to be worth a wait for the device.
constexpr const char* kFreeSomething = "Remove device objects that are no longer needed.";

}  // namespace

Buffer::Buffer(const Buffer& other) = default;
Buffer::Buffer(Buffer&& other) noexcept = default;
Buffer& Buffer::operator=(const Buffer& other) = default;
Buffer& Buffer::operator=(Buffer&& other) noexcept = default;
Buffer::~Buffer() = default;

Size Pool::limit() const {
  const auto memory = static_cast<double>(context_.device().memory);
  return static_cast<Size>(std::min(memory, client().number("memory_limit")));
}

Size Pool::most_in_one() const { return std::min(limit(), context_.device().max_buffer); }

std::string Pool::describe_limit() const {
  const Device& device = context_.device();
  const Size most = limit();
  return text(
      most < device.memory ? "options(clstats.memory_limit) allows "
                           : "the device (" + device.name + ") has ",
      format_bytes(static_cast<double>(most)),
      in_use_ > 0 ? ", with " + format_bytes(static_cast<double>(in_use_)) + " in use" : "");
}

// Bytes that may be garbage, and bytes that may lie idle. A collection costs milliseconds, so a
// card's own memory is spent more freely than memory that the host needs too.
Size Pool::slack() const {
  const Size share = last_limit_ / 6;
  if (!context_.device().shares_host_memory) return share;
  return std::min(share, std::max(128 * kMiB, reachable_ / 2));
}

// A collection cannot free what the current call has taken, such as the blocks that it streams.
Size Pool::collectable() {
  if (std::exchange(call_, client().ended_calls) != client().ended_calls) carried_ = in_use_;
  return carried_;
}

// A collection may start other work, which counts on one queue.
void Pool::collect(bool full) {
  context_.end_overlap();
  client().collect_garbage(full);
}

void Pool::collect_all() {
  collect(true);
  reachable_ = collectable();
  if (after_full_collection != nullptr) after_full_collection();
}

// The client's collector cannot see device memory, so growth has to trigger it.
void Pool::collect_if_due() {
  if (collectable() - reachable_ <= slack()) return;
  collect(false);
  if (collectable() - reachable_ > slack() / 2) collect_all();
}

Size Pool::room(Size wanted) {
  last_limit_ = limit();
  if (collectable() > 0 && last_limit_ - in_use_ < wanted) collect_all();
  return last_limit_ - in_use_;
}

// The last resort, which also finds that a result being settled has been dropped.
bool Pool::can_make_room(Size bytes) {
  if (in_use_ > 0 && room(0) < bytes) collect_all();
  return room(0) >= bytes;
}

// What would make room for `bytes`, if anything would, and a space.
std::string Pool::remedy_for(double bytes) const {
  const Size memory = context_.device().memory;
  const bool can_raise = limit() < memory && bytes <= static_cast<double>(memory - in_use_);
  const bool can_free = bytes <= static_cast<double>(limit());
  return text(can_raise ? "Raise the limit. " : "", can_free ? text(kFreeSomething, " ") : "");
}

void Pool::require(double bytes, const std::string& what, const std::string& advice) {
  const Device& device = context_.device();
  std::string obstacle;
  std::string remedy;
  if (bytes > static_cast<double>(device.max_buffer)) {
    obstacle = text("the largest buffer of the device (", device.name, ") is ",
                    format_bytes(static_cast<double>(device.max_buffer)));
  } else if (!can_make_room(static_cast<Size>(bytes))) {
    obstacle = describe_limit();
    remedy = remedy_for(bytes);
  }
  if (!obstacle.empty()) {
    const bool reads_alike =
        format_bytes(bytes) ==
        format_bytes(static_cast<double>(std::min(device.max_buffer, limit())));
    throw Error(ErrorKind::Memory,
                text(what, reads_alike ? " needs just over " : " needs ", format_bytes(bytes),
                     ", but ", obstacle, ". ", remedy, advice));
  }
  if (device.shares_host_memory) {
    require_host_memory(bytes, what, advice, [this] { trim_idle(0); });
  }
}

void Pool::trim_idle(Size bytes) {
  while (!idle_.empty() && (idle_bytes_ > bytes || idle_.size() > kMaxIdleBuffers)) {
    idle_bytes_ -= idle_.back().bytes;
    idle_by_size_.erase(idle_by_size_.lower_bound(idle_.back().bytes));
    idle_.pop_back();
  }
}

void Pool::reset() {
  trim_idle(0);
  peak_ = held();
}

Buffer Pool::lend(Entries::iterator entry) {
  in_use_ += entry->bytes;
  peak_ = std::max(peak_, held());
  Buffer buffer{entry->memory.get(), [this, entry](cl_mem /*memory*/) { take_back(entry); }};
  context_.hold_for_background(buffer);
  return buffer;
}

// This runs inside a destructor. A buffer that the host has no memory to list is freed.
void Pool::take_back(Entries::iterator entry) noexcept {
  in_use_ -= entry->bytes;
  carried_ = std::min(carried_, in_use_);
  reachable_ = std::min(reachable_, in_use_);
  if (entry->bytes > slack()) return static_cast<void>(lent_.erase(entry));
  try {
    idle_by_size_.emplace(entry->bytes, entry);
  } catch (const std::bad_alloc&) {
    return static_cast<void>(lent_.erase(entry));
  }
  idle_.splice(idle_.begin(), lent_, entry);
  idle_bytes_ += entry->bytes;
  trim_idle(slack());
}

// Only an exact size will do, so that an operation uses no more than it planned for.
Buffer Pool::reuse(Size bytes) {
  const auto [oldest, end] = idle_by_size_.equal_range(bytes);
  if (oldest == end) return nullptr;
  const auto newest = std::prev(end);
  const auto found = newest->second;
  idle_by_size_.erase(newest);
  lent_.splice(lent_.begin(), idle_, found);
  idle_bytes_ -= bytes;
  return lend(found);
}

// Null if the device is full. Drivers allocate on first use, so the buffer is used at once: a
// failure can be mended here, but not in the middle of an operation.
OwnedMemory Pool::create(Size bytes) {
  cl_int status = CL_SUCCESS;
  OwnedMemory memory(clCreateBuffer(context_.handle(), CL_MEM_READ_WRITE, bytes, nullptr, &status));
  if (status == CL_SUCCESS && bytes > kTrustedBytes) {
    const char zero = 0;
    status = clEnqueueWriteBuffer(context_.queue(), memory.get(), CL_TRUE, 0, 1, &zero, 0, nullptr,
                                  nullptr);
  }
  if (is_out_of_memory(status) || status == CL_OUT_OF_RESOURCES) return nullptr;
  check(status, "allocate memory");
  return memory;
}

Buffer Pool::acquire(Size bytes) {
  refuse_forked_child();
  if (bytes == 0) return nullptr;
  last_limit_ = limit();
  collectable();  // Before this call adds to it.
  trim_idle(last_limit_ - in_use_);
  if (Buffer buffer = reuse(bytes)) return buffer;

  collect_if_due();
  require(static_cast<double>(bytes), "This step", kSmallerSteps);
  if (Buffer buffer = reuse(bytes)) return buffer;

  trim_idle(last_limit_ - in_use_ - bytes);
  OwnedMemory memory = create(bytes);
  if (!memory) {
    collect_all();
    context_.finish();
    trim_idle(0);
    memory = create(bytes);
  }
  if (!memory) {
    throw Error(ErrorKind::Memory,
                text("The device (", context_.device().name, ") is out of memory: it refused ",
                     format_bytes(static_cast<double>(bytes)), " while clstats held ",
                     format_bytes(static_cast<double>(held())), ". ", kFreeSomething,
                     " If other programs use the device, set options(clstats.memory_limit) to "
                     "what they leave free."));
  }
  return lend(lent_.insert(lent_.begin(), {std::move(memory), bytes}));
}

}  // namespace clstats
