// The elements that an object and its views share: column-major, dense or a packed triangle.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "matrix/device_block.h"
#include "matrix/host_block.h"

namespace clstats {

// Saved objects hold the numbers of both enumerations, so they never change.
enum class Place : std::uint8_t { Host = 0, Device = 1 };
enum class Layout : std::uint8_t {
  Dense = 0,
  Triangle = 1  // Symmetric with a constant diagonal: only what lies below that, by columns.
};

// Where a matrix lives and what it holds.
struct Kind {
  Context* context;
  Place place;
  DType type;

  Kind at(Place other) const { return {context, other, type}; }
  Kind of(DType other) const { return {context, place, other}; }
  bool operator==(const Kind& other) const {
    return context == other.context && place == other.place && type == other.type;
  }
};

// An interval that holds every element but NA and NaN.
struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();

  bool holds(Bounds other) const { return low <= other.low && other.high <= high; }
  Bounds within(Bounds other) const {
    return {std::max(other.low, low), std::min(other.high, high)};
  }
};

constexpr Bounds kNonNegative{0};

class Deferred;

struct Storage {
  Kind kind;
  Size rows, cols;
  Layout layout;
  HostBlock host;  // One of these two holds the elements, unless they are deferred.
  DeviceBlock device;
  alignas(double) std::array<char, sizeof(double)> diagonal{};  // A triangle's, as an element.
  Bounds bounds{};

  // See deferred.h.
  std::shared_ptr<const Deferred> deferred{};
  std::vector<std::weak_ptr<Storage>> readers{};
  Size evaluations = 0;  // By kernels that did not store it.
  bool settling = false;

  Size handles = 0;         // The client's present references.
  Size writable_loans = 0;  // To code that writes when it likes.
  Size writes = 0;          // Passes through the write gate.
  Size objects = 0;  // That the client has ever made over it: one, and one more for each view.
  bool as_restored = false;  // Read from a snapshot, and not written since.

  Size count() const { return layout == Layout::Dense ? rows * cols : rows * (rows - 1) / 2; }

  Size bytes() const { return count() * size_of(kind.type); }

  // Shares those of a storage of this shape, with their kind and layout.
  void take_elements(const Storage& other);

  // The position of element (row, col). In a triangle, row must be greater than col.
  Size position(Size row, Size col) const {
    return col * rows + row - (layout == Layout::Dense ? 0 : col * (col + 3) / 2 + 1);
  }
};

// Uninitialised elements. A size past a limit is refused, in a message that ends with `advice`.
Storage allocate_storage(Kind kind, Size rows, Size cols, Layout layout, const std::string& advice);

// Refuses elements that would not fit even if nothing else were stored.
void require_possible(const Storage& storage, const char* advice = "");

}  // namespace clstats
