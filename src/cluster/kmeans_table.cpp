#include "cluster/kmeans_table.h"

#include <algorithm>

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/sparse.h"

namespace clstats {
namespace {

// Up to this many rows are summed as stats::kmeans sums them, which gives its bits and its ties.
constexpr Size kSegmentRows = 4096;
constexpr Size kSpanColumns = 4;
constexpr Size kMostBlockBytes = 4096 * kMiB, kMostSparseBlockBytes = 2048 * kMiB;
constexpr Size kMostBlockPairs = 8192 * kMiB;  // Of a row and a centre, which bounds a launch.
// A label, a square, and the trials.
constexpr Size kColumnBytes = 4 + 8 + 8 * KmeansTable::kTrials;

}  // namespace

Kernel& kmeans_kernel(Kind kind, const char* name) {
  return kind.context->kernel(ProgramSpec()
                                  .add("cluster/kmeans")
                                  .define("REAL", kind.type)
                                  .define("SEGMENT", kSegmentRows)
                                  .define("SPAN", kSpanColumns)
                                  .define("CHUNK", KmeansTable::kChunk),
                              name);
}

Kernel& KmeansTable::Block::bind(Kernel& kernel) const {
  return kernel.bind(values.buffer(), values.offset(), values.leading_dim(), values.rows(),
                     values.cols());
}

// The blocks take up to half of the room, and the columns an eighth. The rest is for the centres
// and the neighbour search.
KmeansTable::KmeansTable(const Matrix& x, Size k)
    : x_(with_rows_held(x)),
      kind_(x.kind().at(Place::Device).of(x.context().real_for(DType::Integer))) {
  Context& context = x.context();
  if (x.type() == DType::Double) context.require_double();
  const Size search = NearestCentre::bytes(context, cols(), k),
             sums = ClusterSums::bytes(k, cols());
  const Size row_bytes = 8 * cols() + search + sums + kColumnBytes;
  const Size most_bytes = is_lazy(x) ? kMostSparseBlockBytes : kMostBlockBytes;
  const Size room = context.pool().room(2 * std::min(rows() * row_bytes, most_bytes));
  const Size most_buffer = context.pool().most_in_one();
  const bool fits = rows() * kColumnBytes <= std::min(room / 8, most_buffer);
  columns_place_ = fits ? Place::Device : Place::Host;
  const Size most = std::min({std::min(room / 2, most_bytes) / row_bytes, kMostBlockPairs / k,
                              most_buffer / std::max({8 * cols(), search, sums, kColumnBytes})});
  block_rows_ = most >= rows() ? rows() : std::max(kChunk, most / kChunk * kChunk);
  if (block_rows_ >= rows() || (!is_lazy(x) && rows() * row_bytes <= room / 2)) {
    kept_.resize(ceil_div(rows(), block_rows_));
  }
}

void KmeansTable::for_each_block(FunctionRef<void(Block&)> visit) {
  for (Size top = 0; top < rows(); top += block_rows_) {
    const Range range = part(top, block_rows_, rows());
    const ProgressPart progress(range, rows());
    std::optional<Block> passing;
    std::optional<Block>& block = kept_.empty() ? passing : kept_[top / block_rows_];
    if (!block) {
      const Matrix values = stage(x_, range, {0, cols()}, kind_.type);
      block.emplace(Block{range, values, NearestCentre(values)});
    }
    visit(*block);
    client().report_progress(1);
    client().check_interrupt();
  }
}

Matrix KmeansTable::take(const std::vector<Size>& chosen) const {
  return strided_as(gather(x_, {{{}, chosen}, {{0, cols()}, {}}}, x_.type()), kind_);
}

ClusterSums::ClusterSums(Kind kind, Size k, Size cols, Size all_rows)
    : all_rows_(all_rows),
      sums_(Matrix::allocate(kind, k, cols)),
      unfinished_(kind.context->pool().acquire(k * cols * size_of(kind.type))),
      sizes_(kind.context->zeros(k * Size{sizeof(cl_int)})) {
  fill(sums_, Element{kind.type}.bytes.data());
}

Size ClusterSums::bytes(Size k, Size cols) {
  return 4 + ceil_div(k * (8 * cols + 4), kSegmentRows);
}

void ClusterSums::add(Range rows, const Matrix& values, const Matrix& labels) {
  const Kind kind = sums_.kind();
  Pool& pool = kind.context->pool();
  const Size k = sums_.rows(), skip = rows.begin % kSegmentRows;
  const Size segments = ceil_div(skip + rows.size(), kSegmentRows);
  const Size finished = rows.end == all_rows_ ? segments : (skip + rows.size()) / kSegmentRows;
  const Buffer heads = pool.acquire(segments * k * Size{sizeof(cl_int)});
  const Buffer next = pool.acquire(rows.size() * Size{sizeof(cl_int)});
  const Buffer parts = pool.acquire(segments * sums_.size() * size_of(kind.type));
  kmeans_kernel(kind, "link_members")
      .bind(labels.buffer(), labels.offset(), rows.size(), skip, k, heads, next, sizes_)
      .launch_over(segments * k);
  kmeans_kernel(kind, "sum_members")
      .bind(values.buffer(), values.offset(), values.leading_dim(), values.rows(), values.cols(),
            skip, k, heads, next, unfinished_, parts)
      .launch_over(segments * k * ceil_div(sums_.cols(), kSpanColumns));
  kmeans_kernel(kind, "add_segments")
      .bind(parts, sums_.size(), finished, segments, unfinished_, sums_.buffer())
      .launch_over(sums_.size());
}

std::vector<int> ClusterSums::sizes() const {
  std::vector<int> found(sums_.rows());
  sums_.context().read(sizes_, found.data(), sums_.rows() * Size{sizeof(cl_int)});
  return found;
}

Matrix ClusterSums::means() const {
  Matrix out = Matrix::allocate(sums_.kind(), sums_.rows(), sums_.cols());
  kmeans_kernel(sums_.kind(), "divide_sums")
      .bind(sums_.buffer(), sizes_, sums_.rows(), out.buffer())
      .launch_over(out.size());
  return out;
}

}  // namespace clstats
