#include "pairwise/packing.h"

#include <algorithm>

#include "matrix/pipeline.h"
#include "matrix/select.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kSampleRows = 63;  // As in packing.cl.
constexpr Size kSweptColumns = 4096;
constexpr Size kAlignedRows = 32;

// The rows that one work-item packs. On a CPU they are a vector, which fills a cache line.
Size packed_lanes(const Context& context) {
  return context.device().kind == "cpu" && client().string("form") != "portable" ? 8 : 1;
}

Kernel& packing_kernel(const Matrix& x, DType real, const char* name) {
  return x.context().kernel(ProgramSpec()
                                .add("tile/lanes")
                                .add("pairwise/bounds")
                                .add("pairwise/packing")
                                .define("X", x.type())
                                .define("REAL", real)
                                .define("ACCUMULATED", real)
                                .define("LANES", packed_lanes(x.context())),
                            name);
}

// For each column, its values that are not NA and its infinite ones, up to two of each.
std::vector<cl_uint> count_infinities(const Matrix& x, DType real) {
  constexpr Size side = 1024;
  std::vector<cl_uint> counts;
  for (Size left = 0; left < x.cols(); left += side) {
    const Range cols = part(left, side, x.cols());
    std::vector<cl_uint> found(2 * cols.size());
    const Buffer buffer = x.context().upload(found);
    for (Size top = 0; top < x.rows(); top += side) {
      const Matrix block = stage(x, part(top, side, x.rows()), cols);
      packing_kernel(x, real, "count_infinities")
          .bind(block.buffer(), block.offset(), block.leading_dim(), block.rows(), buffer)
          .launch_over(cols.size());
    }
    x.context().read(buffer, found.data(), 2 * cols.size() * Size{sizeof(cl_uint)});
    counts.insert(counts.end(), found.begin(), found.end());
  }
  return counts;
}

}  // namespace

Buffer find_centre(const Matrix& y, DType real) {
  Matrix sample = y;
  if (y.rows() <= kSampleRows) {
    sample = stage(y, {0, y.rows()}, {0, y.cols()});
  } else if (!is_resident(y)) {
    Selection spaced = everything(y);
    for (Size s = 0; s < kSampleRows; ++s) spaced.rows.list.push_back(s * y.rows() / kSampleRows);
    sample = stage(gather(y, spaced, y.type()), {0, kSampleRows}, {0, y.cols()});
  }
  Buffer centre = y.context().pool().acquire(y.cols() * size_of(real));
  packing_kernel(y, real, "find_centres")
      .bind(sample.buffer(), sample.offset(), sample.leading_dim(), sample.rows(), centre)
      .launch_over(y.cols());
  return centre;
}

PackedRows RowPacker::get(Range rows, Range cols, Transform transform) {
  if (!(rows == rows_)) statistics_ = nullptr;
  const auto last = kept_.find(transform);
  const Buffer earlier_norms = cols.begin > 0 && last != kept_.end() ? last->second.norms : nullptr;
  if (!(rows == rows_ && cols == cols_)) release();
  rows_ = rows;
  cols_ = cols;
  if (kept_.count(transform) == 0) {
    if (transform == Transform::Normalise || transform == Transform::Standardise) {
      kept_.emplace(transform, pack_normalised(transform == Transform::Standardise));
    } else if (transform == Transform::ExpandLeft || transform == Transform::ExpandRight) {
      kept_.emplace(transform, expand(transform == Transform::ExpandLeft));
    } else {
      kept_.emplace(transform, pack(cols, transform, earlier_norms));
    }
  }
  return kept_.at(transform);
}

SplitRows RowPacker::split(Transform transform, Size moduli) {
  if (!split_ || split_->moduli != moduli) {
    split_.reset();
    const BalancedOperand rows{{kept_.at(transform).rows}};
    split_ =
        split_rows(rows, moduli, moduli > 0 ? RowScales(rows, room_of(moduli)).shifts : nullptr);
  }
  return *split_;
}

void RowPacker::release() {
  kept_.clear();
  split_.reset();
}

PackedRows RowPacker::expand(bool is_left) {
  PackedRows packed = get(rows_, cols_, Transform::Centre);
  const Matrix centred = packed.rows;
  const Size padded_rows = centred.leading_dim(), depth = centred.cols();
  Context& context = x_.context();
  packed.rows = Matrix::allocate(centred.kind(), padded_rows, 3 * depth)
                    .block({0, centred.rows()}, {0, 3 * depth});
  packed.norms = context.pool().acquire(padded_rows * (1 + ceil_div(depth, 64)) * size_of(real_));
  packed.fits_int8 = false;
  context.kernel(ProgramSpec().add("pairwise/expand").define("REAL", real_), "expand")
      .bind(centred.buffer(), centred.rows(), depth, is_left, packed.rows.buffer(), packed.norms)
      .launch_over(padded_rows);
  return packed;
}

PackedRows RowPacker::pack_normalised(bool without_mean) {
  Context& context = x_.context();
  const auto bind = [&](const char* name, const Matrix& rows) -> Kernel& {
    return context.kernel(ProgramSpec().add("pairwise/normalise").define("REAL", real_), name)
        .bind(rows.buffer(), rows.leading_dim(), rows.cols(),
              Real{real_, static_cast<double>(x_.cols())}, statistics_);
  };
  PackedRows packed = pack(cols_, Transform::None);
  if (!statistics_) {
    const std::vector<char> zeros(kStatistics * rows_.size() * size_of(real_));
    const Buffer found = context.upload(zeros);
    statistics_ = context.upload(zeros);
    for (Size statistic = 0; statistic < kStatistics;
         statistic += without_mean ? 1 : kStatistics - 1) {
      for (Size first = 0; first < x_.cols(); first += kSweptColumns) {
        const Range slice = part(first, kSweptColumns, x_.cols());
        const Matrix rows = slice == cols_ ? packed.rows : pack(slice, Transform::None).rows;
        bind("measure_rows", rows).bind_more(found, statistic).launch_over(rows_.size());
      }
      context.copy(found, statistics_, static_cast<Size>(zeros.size()));
    }
  }
  bind("normalise", packed.rows).launch_over(rows_.size());
  packed.fits_int8 = false;
  return packed;
}

PackedRows RowPacker::pack(Range cols, Transform transform, const Buffer& earlier_norms) const {
  Context& context = x_.context();
  const Matrix block = stage(x_, rows_, cols);
  const Size parts = ceil_div(block.cols(), RowPacker::kPartColumns);
  const bool has_norms = transform != Transform::None && transform != Transform::Bound;
  const Size padded_rows = round_up(block.rows(), has_norms ? kCell : kAlignedRows);
  const Size items = padded_rows / packed_lanes(context);  // In each part.

  PackedRows packed{Matrix::allocate(block.kind().of(real_), padded_rows, block.cols())
                        .block({0, block.rows()}, {0, block.cols()}),
                    context.pool().acquire(has_norms ? parts * padded_rows * size_of(real_) : 0)};
  std::vector<cl_uint> found(3 + parts);
  const Buffer counts = context.upload(found);
  packing_kernel(x_, real_, "pack")
      .bind(block.buffer(), block.offset(), block.leading_dim(), block.rows(), block.cols(),
            transform == Transform::Centre ? centre_ : Buffer(), transform == Transform::Indicate,
            transform == Transform::Total, transform == Transform::Bound, packed.rows.buffer(),
            padded_rows, packed.norms, counts)
      .launch_over(parts * items);
  if (packed.norms && (parts > 1 || earlier_norms)) {
    packing_kernel(x_, real_, "add_parts")
        .bind(packed.norms, parts, earlier_norms)
        .launch_over(items);
  }
  context.read(counts, found.data(), (3 + parts) * Size{sizeof(cl_uint)});

  if (found[1] != 0 && transform != Transform::Indicate) {
    throw Error(ErrorKind::Type,
                text("The device (", context.device().name, ") has no double precision, and the ",
                     "integers are too large for float. Convert them with type = \"float\" to ",
                     "accept their rounding."));
  }
  packed.has_tiny = found[0] != 0;
  packed.fits_int8 = found[2] == 0;
  packed.non_finite_rows = *std::max_element(found.begin() + 3, found.end());
  return packed;
}

void warn_of_infinities(const Matrix& x, const Matrix* y, DType real) {
  const std::vector<cl_uint> in_x = count_infinities(x, real);
  const std::vector<cl_uint> in_y = y == nullptr ? in_x : count_infinities(*y, real);
  const cl_uint partners = y == nullptr ? 2 : 1;  // An infinity is not its own partner.
  for (std::size_t k = 0; k < in_x.size(); k += 2) {
    if ((in_x[k + 1] > 0 && in_y[k] >= partners) || (in_y[k + 1] > 0 && in_x[k] >= partners)) {
      return client().warn("treating non-finite values as NA");
    }
  }
}

}  // namespace clstats
