// The rows are cut into blocks whose panels fit the device, a pair of blocks into bands that fit
// the result's writer, and a band into cells. Each pass runs on the cells that still need it.
#include "pairwise/store.h"

#include <algorithm>
#include <limits>

#include "matrix/pipeline.h"
#include "matrix/select.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMostBlockRows = 1024 * kCell;  // Bounds the list of cells.
constexpr Size kMostSlicedRows = 16 * kCell;   // Bounds the states that are carried.
constexpr Size kMostPanelBytes = 1024 * kMiB;
constexpr Size kNoDiagonal = std::numeric_limits<cl_int>::min();

class DistanceJob {
 public:
  DistanceJob(const Matrix& x, const Matrix& y, const Method& method, Matrix result);
  void run();

  bool met_non_finite() const { return met_non_finite_; }
  DType real() const { return plan_.real; }

 private:
  // `rows` and `cols` are the result's. They lie in blocks of x's and y's rows.
  struct Band {
    Range x_block, y_block, rows, cols;
  };

  Size working_bytes(Size block_rows) const;
  Size choose_block_rows() const;
  TileLoop build(const Pass& pass, bool missing, bool repair, const Panel& a, const Panel& b) const;
  void run_blocks(Range x_block, Range y_block);
  void run_band(const Band& band);
  bool run_pass(const Pass& pass, bool repair, const Band& band, const Target& target,
                std::vector<Cell>& cells);

  Context& context_;
  Matrix result_;
  Size columns_;
  Plan plan_;
  bool sliced_;
  Size block_rows_;
  Buffer centre_;
  PanelSource x_panels_, y_panels_;
  ResultWriter writer_;
  double pairs_done_ = 0;
  double band_pairs_ = 0;
  bool met_non_finite_ = false;
};

DistanceJob::DistanceJob(const Matrix& x, const Matrix& y, const Method& method, Matrix result)
    : context_(x.context()),
      result_(std::move(result)),
      columns_(x.cols()),
      plan_(plan_distances(method, context_, result_.type(), columns_)),
      sliced_(columns_ > plan_.slice),
      block_rows_(choose_block_rows()),
      centre_(plan_.passes.front().values == Values::Centred ? find_centre(y, plan_.real)
                                                             : nullptr),
      x_panels_(x, plan_.real, centre_),
      y_panels_(y, plan_.real, centre_),
      writer_(result_, (context_.pool().room(0) - working_bytes(block_rows_)) * 3 / 4,
              std::min(block_rows_, result_.rows()) * kCell) {}

// Two kinds of panel for each side, a staged block, and the smallest bands or the carried states.
Size DistanceJob::working_bytes(Size block_rows) const {
  const Size depth = std::min(columns_, plan_.slice);
  const Size bands = result_.on_device() ? 0 : 4 * kCell * size_of(result_.type());
  const Size cells = block_rows / kCell * 2 * Size{sizeof(Cell)} / kCell;
  return block_rows * (5 * (depth + 1) * size_of(DType::Double) + bands + cells +
                       (sliced_ ? block_rows * kCarriedBytes : 0));
}

Size DistanceJob::choose_block_rows() const {
  const Size row_bytes = std::min(columns_, plan_.slice) * size_of(DType::Double);
  const Size panel_bytes = std::min(kMostPanelBytes, context_.device().max_buffer);
  const Size all = std::max(result_.rows(), result_.cols());
  Size cells = std::min({ceil_div(all, kCell), (sliced_ ? kMostSlicedRows : kMostBlockRows) / kCell,
                         std::max<Size>(1, panel_bytes / row_bytes / kCell)});
  const Size room = context_.pool().room(2 * working_bytes(cells * kCell));
  while (cells > 1 && 2 * working_bytes(cells * kCell) > room) cells = cells * 3 / 4;
  return cells * kCell;
}

TileLoop DistanceJob::build(const Pass& pass, bool missing, bool repair, const Panel& a,
                            const Panel& b) const {
  return {pass.work,
          {a.rows, false},
          {b.rows, false},
          pass.options(missing)
              .define("OUT", result_.type())
              .define("REPAIR", Size{repair})
              .define("SLICED", Size{sliced_}),
          pass.files({"pairwise/store"})};
}

void DistanceJob::run() {
  for (Size left = 0; left < result_.cols(); left += block_rows_) {
    for (Size top = result_.is_triangle() ? left : 0; top < result_.rows(); top += block_rows_) {
      run_blocks(part(top, block_rows_, result_.rows()), part(left, block_rows_, result_.cols()));
    }
  }
  writer_.finish();
}

void DistanceJob::run_blocks(Range x_block, Range y_block) {
  const bool diagonal = result_.is_triangle() && x_block == y_block;
  for (Size left = y_block.begin; left < y_block.end;) {
    const Range rows{diagonal ? left : x_block.begin, x_block.end};
    Size width = std::min(writer_.capacity() / rows.size(), block_rows_);
    // A band travels whole, so one on the diagonal is kept narrow.
    if (diagonal && !result_.on_device()) width = std::min(width, rows.size() / 8 + 4 * kCell);
    const Range cols = part(left, width / kCell * kCell, y_block.end);
    run_band({x_block, y_block, rows, cols});
    left = cols.end;
  }
}

void DistanceJob::run_band(const Band& band) {
  const Size top = band.x_block.begin;
  const Size left = band.y_block.begin;
  const bool diagonal = result_.is_triangle() && top == left;
  std::vector<Cell> cells =
      list_cells({band.rows.begin - top, band.rows.end - top},
                 {band.cols.begin - left, band.cols.end - left}, diagonal ? 0 : kNoDiagonal);
  const auto width = static_cast<double>(band.cols.size());
  band_pairs_ = width * (static_cast<double>(band.rows.size()) - (diagonal ? (width + 1) / 2 : 0));

  const Target target = writer_.begin(band.rows, band.cols);
  bool repair = false;
  for (const Pass& pass : plan_.passes) {
    if (!cells.empty()) repair |= run_pass(pass, repair, band, target, cells);
  }
  writer_.commit();
  pairs_done_ += band_pairs_;
}

// Leaves in `cells` those with unserved pairs. Returns false if the pass could serve none at all.
bool DistanceJob::run_pass(const Pass& pass, bool repair, const Band& band, const Target& target,
                           std::vector<Cell>& cells) {
  // The two sides of a block on the diagonal are the same rows.
  const bool diagonal = result_.is_triangle() && band.x_block == band.y_block;
  PanelSource& x_source = diagonal ? y_panels_ : x_panels_;
  std::vector<cl_uint> unserved(cells.size());
  const Buffer marks = context_.upload(unserved);
  const Buffer carry =
      context_.pool().acquire(sliced_ ? block_rows_ * block_rows_ * kCarriedBytes : 0);

  for (Size first = 0; first < columns_; first += plan_.slice) {
    const Range slice = part(first, plan_.slice, columns_);
    const Panel a = x_source.get(band.x_block, slice, pass.values);
    const Panel b = y_panels_.get(band.y_block, slice, pass.values);
    const bool non_finite = a.non_finite_rows + b.non_finite_rows > 0;
    met_non_finite_ |= non_finite;
    if (pass.values == Values::Centred &&
        (a.non_finite_rows == band.x_block.size() || b.non_finite_rows == band.y_block.size())) {
      return false;
    }
    const TileLoop loop = build(pass, sliced_ || non_finite, repair, a, b);
    loop.kernel().bind(target.buffer, target.offset, target.stride, target.packed,
                       result_.is_triangle(), band.x_block.begin, band.y_block.begin,
                       band.x_block.size(), band.cols.end - band.y_block.begin, marks, carry,
                       first > 0, slice.end < columns_,
                       Real{plan_.real, static_cast<double>(columns_)},
                       Real{plan_.real, pass.parameter_for(a, b, sliced_)}, a.norms, b.norms);
    loop.run(cells, [&](double share) {
      const double done = (static_cast<double>(first) + share * static_cast<double>(slice.size())) /
                          static_cast<double>(columns_);
      client().report_progress((pairs_done_ + done * band_pairs_) /
                               static_cast<double>(result_.storage().count()));
    });
  }

  context_.read(marks, unserved.data(), static_cast<Size>(unserved.size() * sizeof(cl_uint)));
  std::vector<Cell> left;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (unserved[cell] != 0) left.push_back(cells[cell]);
  }
  cells = std::move(left);
  return true;
}

Matrix measure(const Matrix& x, const Matrix& y, const Method& method, Layout layout) {
  Context& context = x.context();
  context.require_same(y.context());
  if (x.cols() != y.cols()) throw Error(ErrorKind::Internal, "The columns do not match.");
  const Kind kind{&context, x.on_device() || y.on_device() ? Place::Device : Place::Host,
                  promote(context.real_for(x.type()), context.real_for(y.type()))};
  if (kind.type == DType::Double) context.require_double();
  Matrix result = Matrix::allocate(
      kind, x.rows(), y.rows(), layout,
      text(kind.place == Place::Device ? "With a gpuMatrix the result stays in host memory. " : "",
           "Visit a block of rows at a time with distApply(), or keep only the nearest with "
           "knnGpu()."));
  if (result.storage().count() == 0) return result;
  if (x.cols() == 0) {
    fill_missing(result);
    return result;
  }

  DistanceJob job(x, y, method, result);
  job.run();
  if (method.name == "binary" && job.met_non_finite()) {
    warn_of_infinities(x, layout == Layout::Triangle ? nullptr : &y, job.real());
  }
  return result;
}

}  // namespace

Matrix distances(const Matrix& x, const Method& method) {
  return measure(x, x, method, Layout::Triangle);
}

Matrix distances(const Matrix& x, const Matrix& y, const Method& method) {
  return measure(x, y, method, Layout::Dense);
}

}  // namespace clstats
