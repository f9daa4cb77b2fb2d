#include "matrix/copy.h"

#include <algorithm>
#include <atomic>

#include "matrix/select.h"

namespace clstats {
namespace {

constexpr Size kCopyGrain = kMiB;  // Elements.

// Converts the stored elements `wanted` of a host matrix into consecutive ones.
bool read_host(const Matrix& from, Range wanted, DType type, char* into) {
  const Size run = from.is_triangle() || from.is_contiguous() ? wanted.end : from.rows();
  bool fits = true;
  for (Size at = wanted.begin; at < wanted.end;) {
    const Size count = std::min(wanted.end - at, run - at % run);
    fits &= convert(from.type(), from.element(from.offset() + at % run + at / run * from.stride()),
                    type, into + (at - wanted.begin) * size_of(type), count);
    at += count;
  }
  return fits;
}

// Mirrors in squares, so that both the rows and the columns stay in the cache.
Matrix expand_on_host(const Matrix& triangle) {
  constexpr Size side = 64;
  const Size n = triangle.rows();
  const Storage& packed = triangle.storage();
  Matrix square = Matrix::allocate(triangle.kind(), n, n);
  with_type(triangle.type(), [&](auto zero) {
    const auto* from = reinterpret_cast<const decltype(zero)*>(triangle.element(0));
    auto* to = reinterpret_cast<decltype(zero)*>(square.element(0));
    parallel_for(n, std::max(side, kCopyGrain / (n + 1)), [&](Range cols) {
      for (Size top = 0; top < n; top += side) {
        for (Size j = cols.begin; j < cols.end; ++j) {
          for (Size i = top; i < std::min(top + side, n); ++i) {
            to[i + j * n] = i == j ? zero : from[packed.position(std::max(i, j), std::min(i, j))];
          }
        }
      }
    });
  });
  return square;
}

bool same_device(const Matrix& x, Kind kind) {
  return x.on_device() && kind.place == Place::Device && &x.context() == kind.context;
}

Matrix moved(const Matrix& x, Kind kind) {
  Matrix out = Matrix::allocate(kind, x.rows(), x.cols(), x.storage().layout);
  copy_elements(x.on_device() && kind.place == Place::Device ? moved(x, kind.at(Place::Host)) : x,
                out);
  return out;
}

}  // namespace

void copy_elements(const Matrix& from, const Matrix& to) {
  const Size count = to.storage().count();
  const Size from_size = size_of(from.type());
  const Size to_size = size_of(to.type());
  std::atomic<bool> fits = true;
  if (from.on_device()) {
    const Range stored{from.offset() * from_size, (from.offset() + count) * from_size};
    from.storage().device.transfer(Direction::ToHost, stored, [&](Range bytes, char* data) {
      if (!convert(from.type(), data, to.type(), to.element(bytes.begin / from_size),
                   bytes.size() / from_size)) {
        fits = false;
      }
    });
  } else if (to.on_device()) {
    to.storage().device.transfer(
        Direction::ToDevice, {0, count * to_size}, [&](Range bytes, char* data) {
          if (!read_host(from, {bytes.begin / to_size, bytes.end / to_size}, to.type(), data)) {
            fits = false;
          }
        });
  } else {
    parallel_for(count, kCopyGrain, [&](Range piece) {
      if (!read_host(from, piece, to.type(), to.element(piece.begin))) fits = false;
    });
  }
  if (!fits) warn_out_of_range(to.type());
}

Matrix copy_as(const Matrix& x, Kind kind) {
  // Only the host reports values that do not fit a narrower type.
  if (same_device(x, kind) && kind.type >= x.type()) return gather(x, everything(x), kind.type);
  if (x.is_triangle() && x.is_whole()) {
    if (kind.place == Place::Device) return copy_as(moved(x, kind), kind);
    return expand_on_host(!x.on_device() && x.type() == kind.type ? x : moved(x, kind));
  }
  if (x.on_device() ? x.is_contiguous() : x.is_strided()) return moved(x, kind);
  return moved(gather(x, everything(x), x.type()), kind);
}

Matrix clone(const Matrix& x, Kind kind) {
  if (!x.is_triangle() || !x.is_whole()) return copy_as(x, kind);
  if (!same_device(x, kind) || kind.type != x.type()) return moved(x, kind);
  Matrix out = Matrix::allocate(kind, x.rows(), x.cols(), Layout::Triangle);
  x.context().copy(x.buffer(), out.buffer(), x.storage().count() * size_of(x.type()));
  return out;
}

Matrix strided_as(const Matrix& x, Kind kind) {
  const bool there = kind.place == Place::Host ? !x.on_device() : same_device(x, kind);
  return there && x.is_strided() && x.type() == kind.type ? x : copy_as(x, kind);
}

void open_for_writing(const Matrix& x, DType type) {
  Storage& storage = x.storage();
  const Size writes = storage.writes + 1;
  if (x.is_triangle() || storage.host.visible || type > x.type()) {
    storage = copy_as(x.whole(), x.kind().of(promote(x.type(), type))).storage();
  }
  storage.writes = writes;
}

}  // namespace clstats
