// Elements on a device: a ViennaCL matrix over a buffer of the pool, column-major and unpadded.
#pragma once

#include <memory>

#include "runtime/context.h"

namespace clstats {

class DeviceBlock {
 public:
  DeviceBlock() = default;
  DeviceBlock(Context& context, DType type, Size rows, Size cols);

  const Buffer& buffer() const { return buffer_; }

  // Moves `bytes` of the block through `handler`. A small upload may only have been queued.
  void transfer(Direction direction, Range bytes, const ChunkHandler& handler) const;

  // The same between the block and the host's bytes at `data`. Few need no copy on the way.
  void transfer(Direction direction, Range bytes, char* data) const;

 private:
  struct Wrapped;

  Context* context_ = nullptr;
  Buffer buffer_;
  std::shared_ptr<Wrapped> wrapped_;
};

}  // namespace clstats
