#include "matrix/storage.h"

#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

constexpr double kSurelyFits = kMiB;  // Too small to be worth composing a message for.

void require_room(const Storage& storage, const std::string& advice) {
  const Kind& kind = storage.kind;
  const bool dense = storage.layout == Layout::Dense;
  const auto rows = static_cast<double>(storage.rows);
  const double bytes = rows * (dense ? static_cast<double>(storage.cols) : (rows - 1) / 2) *
                       static_cast<double>(size_of(kind.type));
  if (bytes <= kSurelyFits) return;

  const std::string what = text(dense ? "A " : "One triangle of a ", storage.rows, " x ",
                                storage.cols, " ", type_name(kind.type), " matrix");
  if (kind.place == Place::Host) {
    require_host_memory(bytes, what,
                        advice.empty() ? "Remove objects, or work on a part at a time." : advice);
  } else {
    kind.context->pool().require(bytes, what, advice.empty() ? kSmallerSteps : advice);
  }
}

}  // namespace

Storage allocate_storage(Kind kind, Size rows, Size cols, Layout layout,
                         const std::string& advice) {
  Storage storage{kind, rows, cols, layout, {}, {}};
  if (kind.place == Place::Device && kind.type == DType::Double) kind.context->require_double();
  require_room(storage, advice);
  if (kind.place == Place::Host) {
    storage.host.memory = allocate_host(kind.type, storage.count());
  } else if (layout == Layout::Dense) {
    storage.device = DeviceBlock(*kind.context, kind.type, rows, cols);
  } else {
    storage.device = DeviceBlock(*kind.context, kind.type, storage.count(), 1);
  }
  return storage;
}

}  // namespace clstats
