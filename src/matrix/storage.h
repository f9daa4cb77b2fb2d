// The elements that an object and its views share: column-major, dense or a packed triangle.
#pragma once

#include <string>

#include "matrix/device_block.h"
#include "matrix/host_block.h"

namespace clstats {

// Saved objects hold the numbers of both enumerations, so they never change.
enum class Place : std::uint8_t { Host = 0, Device = 1 };
enum class Layout : std::uint8_t {
  Dense = 0,
  Triangle = 1  // Symmetric with a zero diagonal: only the lower triangle, by columns.
};

// Where a matrix lives and what it holds.
struct Kind {
  Context* context;
  Place place;
  DType type;

  Kind at(Place other) const { return {context, other, type}; }
  Kind of(DType other) const { return {context, place, other}; }
};

struct Storage {
  Kind kind;
  Size rows, cols;
  Layout layout;
  HostBlock host;  // One of these two holds the elements.
  DeviceBlock device;
  Size writes = 0;   // Passes through the write gate.
  Size objects = 0;  // That the client has ever made over it: one, and one more for each view.
  bool as_restored = false;  // Read from a snapshot, and not written since.

  Size count() const { return layout == Layout::Dense ? rows * cols : rows * (rows - 1) / 2; }

  // The position of element (row, col). In a triangle, row must be greater than col.
  Size position(Size row, Size col) const {
    return col * rows + row - (layout == Layout::Dense ? 0 : col * (col + 3) / 2 + 1);
  }
};

// Uninitialised elements. A size past a limit is refused, in a message that ends with `advice`.
Storage allocate_storage(Kind kind, Size rows, Size cols, Layout layout, const std::string& advice);

}  // namespace clstats
