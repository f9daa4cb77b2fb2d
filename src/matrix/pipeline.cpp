#include "matrix/pipeline.h"

#include <algorithm>
#include <limits>

#include "matrix/copy.h"
#include "matrix/select.h"
#include "runtime/host_copy.h"

namespace clstats {
namespace {

constexpr Size kStagingBuffers = 4;

// Large enough to keep every thread busy, small enough that the link starts early.
Size staging_bytes(const Device& device) {
  return std::min(device.max_buffer, (device.shares_host_memory ? 8 : 128) * kMiB);
}

// Visits the runs of `bytes` of a block that the result keeps, each with its place there.
void for_each_kept_run(const Matrix& result, Range rows, Range cols, Range bytes,
                       FunctionRef<void(Range run, char* place)> visit) {
  const Size size = size_of(result.type());
  const Range elements{bytes.begin / size, bytes.end / size};
  for (Size at = elements.begin; at < elements.end;) {
    const Size col = cols.begin + at / rows.size();
    const Range run = part(rows.begin + at % rows.size(), elements.end - at, rows.end);
    const Size first = result.is_triangle() ? std::max(run.begin, col + 1) : run.begin;
    at += run.size();
    if (first < run.end) {
      visit({(at - (run.end - first)) * size, at * size},
            result.element(result.storage().position(first, col)));
    }
  }
}

}  // namespace

Matrix stage(const Matrix& x, Range rows, Range cols, DType type) {
  return strided_as(x.block(rows, cols), x.kind().at(Place::Device).of(type));
}

void write_block(const Matrix& out, Range rows, Range cols, bool keeps_values,
                 FunctionRef<void(const Matrix&)> compute) {
  const Matrix block = out.block(rows, cols);
  if (is_resident(block)) return compute(block);
  const Kind kind = out.kind().at(Place::Device);
  const Matrix staged =
      keeps_values ? copy_as(block, kind) : Matrix::allocate(kind, rows.size(), cols.size());
  compute(staged);
  if (block.is_strided()) return copy_elements(staged, block);
  assign(block, everything(block), staged, block.type());
}

BlockShape block_shape(Context& context, Size rows, Size cols, Size bytes, Size most_bytes) {
  if (bytes == 0 || rows * cols == 0) return {std::max<Size>(1, rows), std::max<Size>(1, cols)};
  const Size wanted = std::min({rows * cols * bytes, most_bytes, context.device().max_buffer});
  const Size most =
      std::max<Size>(1, std::min(wanted, context.pool().room(2 * wanted) / 2) / bytes);
  return {std::min(rows, most), std::max<Size>(1, most / rows)};
}

void for_each_block(Size rows, Size cols, BlockShape shape,
                    FunctionRef<void(Range rows, Range cols)> visit) {
  for (Size left = 0; left < cols; left += shape.cols) {
    for (Size top = 0; top < rows; top += shape.rows) {
      if (top + left > 0) client().check_interrupt();
      visit(part(top, shape.rows, rows), part(left, shape.cols, cols));
    }
  }
}

ResultWriter::ResultWriter(Matrix result, Size budget, Size least)
    : result_(std::move(result)), capacity_(std::numeric_limits<Size>::max()) {
  if (result_.on_device()) return;
  const Size bytes = std::min(staging_bytes(result_.context().device()), budget / kStagingBuffers);
  capacity_ = std::max(least, bytes / size_of(result_.type()));
}

Target ResultWriter::begin(Range rows, Range cols) {
  if (result_.on_device()) {
    return {result_.buffer(), result_.is_triangle() ? -1 : 0, result_.rows(),
            result_.is_triangle()};
  }
  rows_ = rows;
  cols_ = cols;
  if (static_cast<Size>(ring_.size()) < kStagingBuffers) {
    const Size bytes = std::min(capacity_, result_.size()) * size_of(result_.type());
    ring_.push_back({result_.context().pool().acquire(bytes), 0});
  } else {
    threads_.wait(ring_.front().drained);
    std::rotate(ring_.begin(), ring_.begin() + 1, ring_.end());
  }
  return {ring_.back().buffer, -rows.begin - cols.begin * rows.size(), rows.size(), false};
}

void ResultWriter::commit() {
  if (result_.on_device()) return;
  const auto copy = [this, rows = rows_, cols = cols_](Range bytes, const char* data) {
    for_each_kept_run(result_, rows, cols, bytes, [&](Range run, char* place) {
      copy_uncached(place, data + (run.begin - bytes.begin), run.size());
    });
  };
  const auto touch = [this, rows = rows_, cols = cols_](Range bytes) {
    for_each_kept_run(result_, rows, cols, bytes,
                      [](Range run, char* place) { touch_pages(place, run.size()); });
  };
  Staging& staging = ring_.back();
  staging.drained = result_.context().transfer_queues().start(
      threads_, Direction::ToHost, staging.buffer.get(),
      {0, rows_.size() * cols_.size() * size_of(result_.type())}, {copy, touch});
}

void ResultWriter::finish() {
  if (!ring_.empty()) threads_.wait(ring_.back().drained);
}

}  // namespace clstats
