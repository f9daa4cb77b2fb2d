#include "matrix/snapshot.h"

#include <array>
#include <cstddef>
#include <cstring>

#include "matrix/copy.h"
#include "runtime/checksum.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr std::uint32_t kFormat = 1;
constexpr std::array<char, 8> kSignature{"clstats"};

struct SnapshotHeader {
  std::array<char, 8> signature;
  std::uint32_t format;
  Place place;
  DType type;
  Layout layout;
  std::uint8_t unused;
  Size rows, cols;
  std::uint64_t elements_checksum, header_checksum;

  std::uint64_t own_checksum() const {
    return checksum(
        {reinterpret_cast<const char*>(this), offsetof(SnapshotHeader, header_checksum)});
  }
};
constexpr Size kHeaderBytes = sizeof(SnapshotHeader);
static_assert(kHeaderBytes == 48);

bool saved_as_triangle(const Matrix& x) { return x.is_triangle() && x.is_whole(); }

// The elements that follow a header, which lies at `start`.
Matrix saved_elements(const SnapshotHeader& header, const char* start, Context& context) {
  return Matrix::borrow(context, header.type, {nullptr, const_cast<char*>(start) + kHeaderBytes},
                        header.rows, header.cols, header.layout);
}

[[noreturn]] void refuse_damaged() {
  throw Error(ErrorKind::Saved, "The saved object is damaged: its values cannot be restored.");
}

}  // namespace

Size snapshot_bytes(const Matrix& x) {
  return kHeaderBytes + (saved_as_triangle(x) ? x.storage().count() : x.size()) * size_of(x.type());
}

void write_snapshot(const Matrix& x, char* into) {
  const Layout layout = saved_as_triangle(x) ? Layout::Triangle : Layout::Dense;
  SnapshotHeader header{kSignature, kFormat,  x.kind().place, x.type(), layout,
                        0,          x.rows(), x.cols(),       0,        0};
  copy_elements(layout == Layout::Triangle ? x : contiguous(x),
                saved_elements(header, into, x.context()));
  header.elements_checksum =
      checksum(std::string_view(into, snapshot_bytes(x)).substr(kHeaderBytes));
  header.header_checksum = header.own_checksum();
  std::memcpy(into, &header, sizeof header);
}

Matrix read_snapshot(std::string_view bytes, Context& context) {
  SnapshotHeader header{};
  if (bytes.size() < sizeof header) refuse_damaged();
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.signature != kSignature) refuse_damaged();
  if (header.format > kFormat) {
    throw Error(ErrorKind::Saved,
                text("The object was saved in format ", header.format, ", and this version of ",
                     "clstats reads formats up to ", kFormat, ". Update the package."));
  }
  if (header.header_checksum != header.own_checksum() ||
      header.elements_checksum != checksum(bytes.substr(kHeaderBytes))) {
    refuse_damaged();
  }
  const Matrix saved = saved_elements(header, bytes.data(), context);
  if (snapshot_bytes(saved) != static_cast<Size>(bytes.size())) refuse_damaged();

  // Doubles that the device cannot hold stay readable on the host.
  const bool holdable = header.type != DType::Double || context.device().has_double;
  Matrix restored = clone(saved, saved.kind().at(holdable ? header.place : Place::Host));
  restored.storage().as_restored = true;
  return restored;
}

}  // namespace clstats
