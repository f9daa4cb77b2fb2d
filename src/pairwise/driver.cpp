#include "pairwise/driver.h"

#include <algorithm>

#include "matrix/select.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMostBlockRows = 1024 * kCell;  // Bounds the list of cells.
constexpr Size kMostSlicedRows = 16 * kCell;   // Bounds the states that are carried.
constexpr Size kMostBufferBytes = 1024 * kMiB;
constexpr Size kCarriedBytes = 32;  // Of a pair: see metrics/metric.cl.

// Rows without columns are at distance NA, as rows with one missing column are.
Matrix with_a_column(const Matrix& x) {
  if (x.cols() > 0) return x;
  Matrix column = Matrix::allocate(x.kind(), x.rows(), 1);
  fill_missing(column);
  return column;
}

double count_pairs(Size x_rows, Size y_rows, bool triangle) {
  return static_cast<double>(x_rows) * static_cast<double>(y_rows) / (triangle ? 2 : 1);
}

}  // namespace

DType distance_type(const Matrix& x, const Matrix& y) {
  Context& context = x.context();
  context.require_same(y.context());
  if (x.cols() != y.cols()) throw Error(ErrorKind::Internal, "The columns do not match.");
  const DType type = promote(context.real_for(x.type()), context.real_for(y.type()));
  if (type == DType::Double) context.require_double();
  return type;
}

PairwiseDriver::PairwiseDriver(const Matrix& x, const Matrix* y, PairwisePlan plan)
    : x_(with_a_column(x)),
      y_(y == nullptr ? x_ : with_a_column(*y)),
      paired_with_itself_(y == nullptr),
      plan_(std::move(plan)),
      centre_(plan_.passes.front().transform == Transform::Centre ? find_centre(y_, plan_.real)
                                                                  : nullptr),
      x_packer_(x_, plan_.real, centre_),
      y_packer_(y_, plan_.real, centre_) {}

BlockRows PairwiseDriver::whole_cells(Size block_rows) const {
  return {std::min(block_rows, round_up(x_.rows(), kCell)),
          std::min(block_rows, round_up(y_.rows(), kCell)), is_sliced()};
}

// The epilogue's, with two packings of each side, a staged block, the cells and the carried states.
Footprint PairwiseDriver::footprint(const Epilogue& epilogue, Size block_rows) const {
  const BlockRows rows = whole_cells(block_rows);
  const Size longer = std::max(rows.x, rows.y);
  const Size depth = std::min(x_.cols(), plan_.slice);
  const Size element = size_of(DType::Double);
  Footprint all = epilogue.footprint(rows);
  const Size carry = rows.sliced ? rows.x * all.states_per_row * kCarriedBytes : 0;
  all.bytes += (2 * (rows.x + rows.y) + longer) * (depth + RowPacker::kStatistics) * element +
               rows.x / kCell * (rows.y / kCell) * Size{sizeof(Cell)} + carry;
  all.largest_buffer = std::max({all.largest_buffer, longer * depth * element, carry});
  return all;
}

Size PairwiseDriver::choose_block_rows(const Epilogue& epilogue) const {
  const Size most_rows = is_sliced() ? kMostSlicedRows : kMostBlockRows;
  const Size most_buffer = std::min(kMostBufferBytes, context().device().max_buffer);
  Size cells = ceil_div(std::min(std::max(x_.rows(), y_.rows()), most_rows), kCell);
  const auto needs = [&] { return footprint(epilogue, cells * kCell); };
  const auto wanted = [&] {
    return static_cast<Size>(static_cast<double>(needs().bytes) / needs().share);
  };
  while (cells > 1 && needs().largest_buffer > most_buffer) cells = cells * 3 / 4;
  const Size room = context().pool().room(wanted());
  while (cells > 1 && wanted() > room) cells = cells * 3 / 4;
  return cells * kCell;
}

void PairwiseDriver::run(Epilogue& epilogue) {
  const Size block_rows = choose_block_rows(epilogue);
  const BlockRows rows = whole_cells(block_rows);
  const Footprint needs = footprint(epilogue, block_rows);
  epilogue.prepare(rows, context().pool().room(0) - needs.bytes);
  if (rows.sliced) carry_ = context().pool().acquire(rows.x * needs.states_per_row * kCarriedBytes);

  const bool triangle = epilogue.is_lower_triangle();
  const double all_pairs = count_pairs(x_.rows(), y_.rows(), triangle);
  for (Size top = 0; top < x_.rows(); top += block_rows) {
    x_block_ = part(top, block_rows, x_.rows());
    epilogue.begin_rows(x_block_);
    for (Size left = 0; left < (triangle ? x_block_.end : y_.rows()); left += block_rows) {
      y_block_ = part(left, block_rows, y_.rows());
      block_share_.own =
          count_pairs(x_block_.size(), y_block_.size(), triangle && on_diagonal()) / all_pairs;
      epilogue.visit(*this);
      block_share_.done += block_share_.own;
    }
    epilogue.end_rows(x_block_);
  }
  if (met_non_finite_ && plan_.metric->has(Metric::kWarnsOfInfinities)) {
    warn_of_infinities(x_, paired_with_itself_ ? nullptr : &y_, plan_.real);
  }
}

Slice PairwiseDriver::pack_slice(const Pass& pass, Size first_column) {
  const Range columns = part(first_column, plan_.slice, x_.cols());
  const PackedRows x = x_packer_.get(x_block_, columns, pass.transform);
  const PackedRows y = on_diagonal() ? x : y_packer_.get(y_block_, columns, pass.transform);
  met_non_finite_ |= x.non_finite_rows + y.non_finite_rows > 0;
  return {columns, x, y};
}

bool PairwiseDriver::can_serve(const Pass& pass) {
  if (pass.transform != Transform::Centre) return true;
  const Slice slice = pack_slice(pass, 0);
  return slice.x.non_finite_rows < x_block_.size() && slice.y.non_finite_rows < y_block_.size();
}

Buffer PairwiseDriver::x_norms(const Pass& pass) { return pack_slice(pass, 0).x.norms; }

TileJob PairwiseDriver::formula(const Pass& pass, bool may_be_missing) const {
  TileJob job{ProgramSpec()
                  .define("REAL", plan_.real)
                  .define("POWER", pass.power)
                  .define("ROOTED", Size{pass.rooted})
                  .define("FUSED", Size{pass.fused})
                  .define("MISSING", Size{pass.has_lean_variant && may_be_missing}),
              {"pairwise/arguments", "pairwise/metrics/metric"}};
  if (pass.uses_products()) job.files.emplace_back("pairwise/metrics/dot_product");
  job.files.push_back(std::string("pairwise/metrics/") + pass.formula);
  return job;
}

void PairwiseDriver::bind_slice(Kernel& kernel, const Slice& slice, double parameter) const {
  SliceArguments arguments{};
  arguments.columns = x_.cols();
  arguments.resumes = Size{slice.columns.begin > 0};
  arguments.pauses = Size{slice.columns.end < x_.cols()};
  kernel.bind(by_value(arguments), carry_, Real{plan_.real, parameter}, slice.x.norms,
              slice.y.norms);
}

void PairwiseDriver::run_pass(const Pass& pass, const std::vector<Cell>& cells,
                              const EpilogueKernel& epilogue, ProgressShare share) {
  for (Size first = 0; first < x_.cols(); first += plan_.slice) {
    const Slice slice = pack_slice(pass, first);
    // All slices need one State, so they cannot choose their variant by what they hold.
    TileJob job =
        formula(pass, is_sliced() || slice.x.non_finite_rows + slice.y.non_finite_rows > 0);
    epilogue.define(job.options.define("SLICED", Size{is_sliced()}));
    job.files.insert(job.files.end(), epilogue.files.begin(), epilogue.files.end());
    job.files.emplace_back("pairwise/driver");
    const TileLoop loop(pass.work, {slice.x.rows}, {slice.y.rows}, job);

    const bool may_underflow = is_sliced() || slice.x.has_tiny || slice.y.has_tiny;
    bind_slice(loop.kernel(), slice, pass.guards_underflow && !may_underflow ? 0 : pass.parameter);
    epilogue.bind(loop.kernel());
    // Work that is repeated does not move the bar back.
    loop.run(cells, [&](double done) {
      reported_ = std::max(reported_, block_share_.at(share.of(slice.columns, x_.cols()).at(done)));
      client().report_progress(std::min(reported_, 1.0));
    });
  }
}

void PairwiseDriver::run_direct(const Pass& pass, const std::vector<std::string>& files,
                                const char* name,
                                const std::function<void(Kernel&, const Slice&)>& launch) {
  TileJob job = formula(pass, true);
  job.options.define("ACCUMULATED", plan_.real).define("LANES", Size{1}).add("tile/lanes");
  job.files.insert(job.files.end(), files.begin(), files.end());
  for (const std::string& file : job.files) job.options.add(file);
  Kernel& kernel = context().kernel(job.options, name);
  for (Size first = 0; first < x_.cols(); first += plan_.slice) {
    const Slice slice = pack_slice(pass, first);
    bind_slice(kernel, slice, pass.parameter);
    launch(kernel, slice);
  }
}

}  // namespace clstats
