#include "matrix/copy.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "matrix/deferred.h"
#include "matrix/lazy_select.h"
#include "runtime/host_copy.h"

namespace clstats {
namespace {

constexpr Size kCopyGrain = kMiB;  // Elements.

bool is_one_run(const Matrix& x) { return x.is_triangle() || x.is_contiguous(); }

// Visits the stored elements `wanted` of a host matrix, in runs that are consecutive at `own`.
void for_each_stored_run(const Matrix& x, Range wanted, FunctionRef<void(Range, char* own)> visit) {
  const Size run = is_one_run(x) ? wanted.end : x.rows();
  for (Size at = wanted.begin; at < wanted.end;) {
    const Range some = part(at, run - at % run, wanted.end);
    visit(some, x.element(x.offset() + at % run + at / run * x.leading_dim()));
    at = some.end;
  }
}

// Converts between those and consecutive elements at `data`.
bool convert_range(const Matrix& x, Direction direction, Range wanted, DType type, char* data) {
  bool fits = true;
  for_each_stored_run(x, wanted, [&](Range some, char* own) {
    char* other = data + (some.begin - wanted.begin) * size_of(type);
    fits &= direction == Direction::ToHost ? convert(type, other, x.type(), own, some.size())
                                           : convert(x.type(), own, type, other, some.size());
  });
  return fits;
}

// Mirrors in squares, so that both the rows and the columns stay in the cache.
Matrix expand_on_host(const Matrix& triangle) {
  constexpr Size side = 64;
  const Size n = triangle.rows();
  const Storage& packed = triangle.storage();
  Matrix square = Matrix::allocate(triangle.kind(), n, n);
  with_type(triangle.type(), [&](auto diagonal) {
    std::memcpy(&diagonal, packed.diagonal.data(), sizeof diagonal);
    const auto* from = reinterpret_cast<const decltype(diagonal)*>(triangle.element(0));
    auto* to = reinterpret_cast<decltype(diagonal)*>(square.element(0));
    parallel_for(n, std::max(side, kCopyGrain / (n + 1)), [&](Range cols) {
      for (Size top = 0; top < n; top += side) {
        for (Size j = cols.begin; j < cols.end; ++j) {
          for (Size i = top; i < std::min(top + side, n); ++i) {
            to[i + j * n] =
                i == j ? diagonal : from[packed.position(std::max(i, j), std::min(i, j))];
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

Matrix transferred(const Matrix& x, Kind kind) {
  Matrix out = Matrix::allocate(kind, x.rows(), x.cols(),
                                x.is_triangle() ? Layout::Triangle : Layout::Dense);
  copy_elements(
      x.on_device() && kind.place == Place::Device ? transferred(x, kind.at(Place::Host)) : x, out);
  return out;
}

}  // namespace

void copy_elements(const Matrix& from, const Matrix& to) {
  const Size count = to.is_triangle() ? to.storage().count() : to.size();
  const Direction direction = from.on_device() ? Direction::ToHost : Direction::ToDevice;
  const Matrix& packed = from.on_device() ? from : to;
  const Matrix& strided = from.on_device() ? to : from;
  std::atomic<bool> fits = true;
  const auto copy_piece = [&](Range piece, char* data) {
    if (!convert_range(strided, direction, piece, packed.type(), data)) fits = false;
  };
  const Size first = packed.offset();
  if (packed.on_device()) {
    const Size size = size_of(packed.type());
    const DeviceBlock& block = packed.storage().device;
    const Range all{first * size, (first + count) * size};
    if (from.type() == to.type() && is_one_run(strided)) {
      block.transfer(direction, all, strided.element(strided.offset()));
    } else {
      const auto elements = [&](Range bytes) {
        return Range{bytes.begin / size, bytes.end / size};
      };
      const auto copy = [&](Range bytes, char* data) { copy_piece(elements(bytes), data); };
      const auto touch = [&](Range bytes) {
        for_each_stored_run(strided, elements(bytes), [&](Range some, char* own) {
          touch_pages(own, some.size() * size_of(strided.type()));
        });
      };
      block.transfer(direction, all, {copy, touch});
    }
  } else {
    parallel_for(count, kCopyGrain,
                 [&](Range piece) { copy_piece(piece, packed.element(first + piece.begin)); });
  }
  if (to.is_triangle() && !convert(from.type(), from.storage().diagonal.data(), to.type(),
                                   to.storage().diagonal.data(), 1)) {
    fits = false;
  }
  if (!fits) warn_out_of_range(to.type());
}

Matrix diagonal_value(const Matrix& triangle) {
  Matrix value = Matrix::allocate(triangle.kind().at(Place::Host), 1, 1);
  std::memcpy(value.element(0), triangle.storage().diagonal.data(), size_of(triangle.type()));
  return value;
}

Matrix copy_as(const Matrix& x, Kind kind) {
  if (is_lazy(x)) return gather_lazy_view(x, everything(x), kind);
  // Only the host reports values that do not fit a narrower type.
  if (same_device(x, kind) && kind.type >= x.type()) return gather(x, everything(x), kind.type);
  if (x.is_triangle() && x.is_whole()) {
    if (kind.place == Place::Device) return copy_as(transferred(x, kind), kind);
    return expand_on_host(!x.on_device() && x.type() == kind.type ? x : transferred(x, kind));
  }
  if (x.on_device() ? x.is_contiguous() : x.is_strided()) return transferred(x, kind);
  return transferred(gather(x, everything(x), x.type()), kind);
}

Matrix clone(const Matrix& x, Kind kind) {
  if (!x.is_triangle() || !x.is_whole()) return copy_as(x, kind);
  if (!same_device(x, kind) || kind.type != x.type()) return transferred(x, kind);
  Matrix out = Matrix::allocate(kind, x.rows(), x.cols(), Layout::Triangle);
  x.context().copy(x.buffer(), out.buffer(), x.storage().bytes());
  out.storage().diagonal = x.storage().diagonal;
  return out;
}

Matrix strided_as(const Matrix& x, Kind kind) {
  const bool there =
      !is_lazy(x) && (kind.place == Place::Host ? !x.on_device() : same_device(x, kind));
  return there && x.is_strided() && x.type() == kind.type ? x : copy_as(x, kind);
}

Matrix contiguous(const Matrix& x) {
  return x.is_contiguous() && !is_lazy(x) ? x : copy_as(x, x.kind());
}

void open_for_writing(const Matrix& x, DType type) {
  Storage& storage = settle(x).storage();
  settle_readers(storage);
  if (x.is_triangle() || storage.host.visible || type > x.type())
    storage.take_elements(copy_as(x.whole(), x.kind().of(promote(x.type(), type))).storage());
  ++storage.writes;
  storage.bounds = {};
  storage.as_restored = false;
}

}  // namespace clstats
