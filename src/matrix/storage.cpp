#include "matrix/storage.h"

#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

constexpr double kSurelyFits = kMiB;  // Too small to be worth composing a message for.

constexpr double kWorthMeasuring = 1024.0 * kMiB;

// Without overflow.
double bytes_needed(const Storage& storage) {
  const auto rows = static_cast<double>(storage.rows);
  return rows *
         (storage.layout == Layout::Dense ? static_cast<double>(storage.cols) : (rows - 1) / 2) *
         static_cast<double>(size_of(storage.kind.type));
}

void require_room(const Storage& storage, const std::string& advice) {
  const Kind& kind = storage.kind;
  const bool dense = storage.layout == Layout::Dense;
  const double bytes = bytes_needed(storage);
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

void Storage::take_elements(const Storage& other) {
  kind = other.kind;
  layout = other.layout;
  host = other.host;
  device = other.device;
  diagonal = other.diagonal;
}

void require_possible(const Storage& storage, const char* advice) {
  const double bytes = bytes_needed(storage);
  if (bytes <= kSurelyFits) return;
  const bool may_fit =
      storage.kind.place == Place::Host
          ? bytes <= kWorthMeasuring
          : bytes <= static_cast<double>(storage.kind.context->pool().most_in_one());
  if (!may_fit) require_room(storage, advice);
}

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
