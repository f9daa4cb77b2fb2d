#include "matrix/snapshot.h"

#include <array>
#include <cstddef>
#include <cstring>

#include "matrix/copy.h"
#include "matrix/deferred.h"
#include "runtime/checksum.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr std::uint32_t kLatestFormat = 2;
constexpr std::array<char, 8> kSignature{"clstats"};

struct SnapshotHeader {
  std::array<char, 8> signature;
  std::uint32_t format;
  Place place;
  DType type;
  Layout layout;
  std::uint8_t is_recipe;
  Size rows, cols;
  std::uint64_t body_checksum, header_checksum;

  std::uint64_t own_checksum() const {
    return checksum(
        {reinterpret_cast<const char*>(this), offsetof(SnapshotHeader, header_checksum)});
  }
};
static_assert(sizeof(SnapshotHeader) == kSnapshotHeaderBytes);

bool saved_as_triangle(const Matrix& x) { return x.is_triangle() && x.is_whole(); }

SnapshotHeader header_for(const Matrix& x) {
  const bool triangle = saved_as_triangle(x), lazy = is_lazy(x);
  return {kSignature,
          triangle || lazy ? 2U : 1U,
          x.kind().place,
          x.type(),
          triangle ? Layout::Triangle : Layout::Dense,
          lazy,
          x.rows(),
          x.cols(),
          0,
          0};
}

void seal(SnapshotHeader header, char* into, Size body_bytes) {
  header.body_checksum = checksum({into + sizeof header, static_cast<std::size_t>(body_bytes)});
  header.header_checksum = header.own_checksum();
  std::memcpy(into, &header, sizeof header);
}

// The elements that follow a header, which lies at `start`.
Matrix saved_elements(const SnapshotHeader& header, const char* start, Context& context) {
  return Matrix::borrow(context, header.type, {nullptr, const_cast<char*>(start) + sizeof header},
                        header.rows, header.cols, header.layout);
}

SnapshotHeader checked_header(std::string_view bytes) {
  SnapshotHeader header{};
  if (bytes.size() < sizeof header) refuse_damaged();
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.signature != kSignature) refuse_damaged();
  if (header.format > kLatestFormat) {
    throw Error(ErrorKind::Saved,
                text("The object was saved in format ", header.format, ", and this version of ",
                     "clstats reads formats up to ", kLatestFormat, ". Update the package."));
  }
  if (header.header_checksum != header.own_checksum()) refuse_damaged();
  return header;
}

std::string_view checked_body(const SnapshotHeader& header, std::string_view bytes) {
  const std::string_view body = bytes.substr(sizeof header);
  if (header.body_checksum != checksum(body)) refuse_damaged();
  return body;
}

}  // namespace

void refuse_damaged() {
  throw Error(ErrorKind::Saved, "The saved object is damaged: its values cannot be restored.");
}

Size snapshot_bytes(const Matrix& x) {
  return kSnapshotHeaderBytes +
         (saved_as_triangle(x) ? x.storage().count() + 1 : x.size()) * size_of(x.type());
}

void write_snapshot(const Matrix& x, char* into) {
  const SnapshotHeader header = header_for(settle(x));
  const Matrix saved = saved_elements(header, into, x.context());
  copy_elements(saved.is_triangle() ? x : contiguous(x), saved);
  if (saved.is_triangle()) {
    std::memcpy(saved.element(saved.storage().count()), x.storage().diagonal.data(),
                size_of(x.type()));
  }
  seal(header, into, snapshot_bytes(x) - kSnapshotHeaderBytes);
}

void seal_recipe(const Matrix& x, char* into, Size recipe_bytes) {
  seal(header_for(x), into, recipe_bytes);
}

std::optional<std::string_view> recipe_in(std::string_view bytes) {
  const SnapshotHeader header = checked_header(bytes);
  return header.is_recipe != 0 ? std::optional(checked_body(header, bytes)) : std::nullopt;
}

Matrix read_snapshot(std::string_view bytes, Context& context) {
  const SnapshotHeader header = checked_header(bytes);
  const std::string_view body = checked_body(header, bytes);
  const Matrix saved = saved_elements(header, bytes.data(), context);
  const Size diagonal_bytes = saved.is_triangle() && header.format > 1 ? size_of(header.type) : 0;
  if (saved.storage().bytes() + diagonal_bytes != static_cast<Size>(body.size())) refuse_damaged();
  body.copy(saved.storage().diagonal.data(), diagonal_bytes, saved.storage().bytes());

  // Doubles that the device cannot hold stay readable on the host.
  const bool holdable = header.type != DType::Double || context.device().has_double;
  Matrix restored = clone(saved, saved.kind().at(holdable ? header.place : Place::Host));
  restored.storage().as_restored = true;
  return restored;
}

}  // namespace clstats
