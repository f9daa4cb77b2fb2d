// The buffer pool, a caching allocator. Device buffers are reused, counted against the memory
// limit, and reclaimed from dropped objects.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "runtime/opencl.h"
#include "runtime/size.h"

namespace clstats {

class Context;

// Returns to its pool when the last owner lets go. Null when it holds no bytes.
struct Buffer : std::shared_ptr<std::remove_pointer_t<cl_mem>> {
  using shared_ptr::shared_ptr;

  Buffer() = default;

  // Out of line, because inlining them at hundreds of places slows the build.
  [[gnu::noinline]] Buffer(const Buffer& other);
  [[gnu::noinline]] Buffer(Buffer&& other) noexcept;
  [[gnu::noinline]] Buffer& operator=(const Buffer& other);
  [[gnu::noinline]] Buffer& operator=(Buffer&& other) noexcept;
  [[gnu::noinline]] ~Buffer();
};

// The advice that holds for every refusal of memory.
inline constexpr const char* kSmallerSteps = "Work on a part at a time, or ask for less.";

class Pool {
 public:
  explicit Pool(Context& context) : context_(context) {}

  // The contents are undefined, and work queued earlier may still be using them.
  Buffer acquire(Size bytes);

  // Throws unless one buffer of `bytes` can be had. `what` starts the message and `advice` ends
  // it, after whatever would make room.
  void require(double bytes, const std::string& what, const std::string& advice);

  // Bytes that can still be acquired. Collects garbage first if that is less than `wanted`.
  Size room(Size wanted);

  // The limit in the user's words, to follow "but" in a message.
  std::string describe_limit() const;

  // The largest buffer that it could ever give.
  Size most_in_one() const;

  Size in_use() const { return in_use_; }
  Size held() const { return in_use_ + idle_bytes_; }
  Size peak() const { return peak_; }

  // Frees the idle buffers and restarts the count of the peak.
  void reset();

  // May free more, and may use the pool to do so.
  void (*after_full_collection)() = nullptr;

 private:
  struct Entry {
    OwnedMemory memory;
    Size bytes;
  };
  using Entries = std::list<Entry>;

  Size limit() const;
  Size slack() const;
  Size collectable();
  bool can_make_room(Size bytes);
  Buffer reuse(Size bytes);
  std::string remedy_for(double bytes) const;
  Buffer lend(Entries::iterator entry);
  void take_back(Entries::iterator entry) noexcept;
  OwnedMemory create(Size bytes);
  void collect(bool full);
  void collect_if_due();
  void collect_all();
  void trim_idle(Size bytes);

  Context& context_;
  Entries lent_;
  Entries idle_;                                         // Most recently returned first.
  std::multimap<Size, Entries::iterator> idle_by_size_;  // Of one size, the oldest first.
  Size in_use_ = 0;
  Size idle_bytes_ = 0;
  Size peak_ = 0;
  Size call_ = 0;        // The latest of the client's calls to use the pool.
  Size carried_ = 0;     // At least what is still in use from earlier calls.
  Size reachable_ = 0;   // In use after the last full collection.
  Size last_limit_ = 0;  // For returning buffers, when the client must not be called.
};

}  // namespace clstats
