#include "pairwise/packing.h"

#include <algorithm>

#include "matrix/pipeline.h"
#include "matrix/select.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kSampleRows = 63;  // As in panels.cl.
constexpr Size kRowFacts = 4;     // As in directions.cl, where the middle two concern the mean.
constexpr Size kSweptColumns = 4096;

Kernel& panels_kernel(const Matrix& x, DType real, const char* name) {
  return x.context().kernel(
      ProgramSpec().add("pairwise/packing").define("X", x.type()).define("REAL", real), name);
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
      panels_kernel(x, real, "count_infinities")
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
  if (!y.on_device() || !y.is_strided()) {
    Selection spaced = everything(y);
    const Size taken = std::min(kSampleRows, y.rows());
    for (Size s = 0; s < taken; ++s) spaced.rows.list.push_back(s * y.rows() / taken);
    sample = stage(gather(y, spaced, y.type()), {0, taken}, {0, y.cols()});
  }
  Buffer centre = y.context().pool().acquire(y.cols() * size_of(real));
  panels_kernel(y, real, "centres")
      .bind(sample.buffer(), sample.offset(), sample.leading_dim(), sample.rows(), centre)
      .launch_over(y.cols());
  return centre;
}

Panel PanelSource::get(Range rows, Range cols, Values values) {
  if (!(rows == rows_)) row_facts_ = nullptr;
  if (!(rows == rows_ && cols == cols_)) kept_.clear();
  rows_ = rows;
  cols_ = cols;
  if (kept_.count(values) == 0) {
    const bool without_mean = values == Values::CentredDirections;
    kept_.emplace(values, without_mean || values == Values::Directions
                              ? pack_directions(without_mean)
                              : pack(cols, values));
  }
  return kept_.at(values);
}

Panel PanelSource::pack_directions(bool without_mean) {
  Context& context = x_.context();
  const auto bind = [&](const char* name, const Matrix& rows) -> Kernel& {
    return context.kernel(ProgramSpec().add("pairwise/normalise").define("REAL", real_), name)
        .bind(rows.buffer(), rows.leading_dim(), rows.cols(),
              Real{real_, static_cast<double>(x_.cols())}, row_facts_);
  };
  Panel panel = pack(cols_, Values::Raw);
  if (!row_facts_) {
    const std::vector<char> zeros(kRowFacts * rows_.size() * size_of(real_));
    const Buffer found = context.upload(zeros);
    row_facts_ = context.upload(zeros);
    for (Size fact = 0; fact < kRowFacts; fact += without_mean ? 1 : kRowFacts - 1) {
      for (Size first = 0; first < x_.cols(); first += kSweptColumns) {
        const Range slice = part(first, kSweptColumns, x_.cols());
        const Matrix rows = slice == cols_ ? panel.rows : pack(slice, Values::Raw).rows;
        bind("learn", rows).bind_more(found, fact).launch_over(rows_.size());
      }
      context.copy(found, row_facts_, static_cast<Size>(zeros.size()));
    }
  }
  bind("normalise", panel.rows).launch_over(rows_.size());
  return panel;
}

Panel PanelSource::pack(Range cols, Values values) const {
  Context& context = x_.context();
  const Matrix block = stage(x_, rows_, cols);
  const Size padded_rows = round_up(block.rows(), kCell);
  const bool centred = values == Values::Centred;

  Panel panel{Matrix::allocate(block.kind().of(real_), padded_rows, block.cols())
                  .block({0, block.rows()}, {0, block.cols()}),
              context.pool().acquire(centred ? padded_rows * size_of(real_) : 0)};
  std::vector<cl_uint> survey(3);
  const Buffer counts = context.upload(survey);
  panels_kernel(x_, real_, "pack")
      .bind(block.buffer(), block.offset(), block.leading_dim(), block.rows(), block.cols(),
            centred ? centre_ : Buffer(), values == Values::Indicators, panel.rows.buffer(),
            padded_rows, panel.norms, counts)
      .launch_over(padded_rows);
  context.read(counts, survey.data(), 3 * Size{sizeof(cl_uint)});

  if (survey[2] > 0 && values != Values::Indicators) {
    throw Error(ErrorKind::Type,
                text("The device (", context.device().name, ") has no double precision, and the ",
                     "integers are too large for float. Convert them with type = \"float\" to ",
                     "accept their rounding."));
  }
  panel.non_finite_rows = survey[0];
  panel.has_tiny = survey[1] > 0;
  return panel;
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
