// The half of the pairwise driver that runs a pass on one pair of blocks: packing each slice of the
// columns, choosing the loop, and carrying the pairs' states.
#include <algorithm>

#include "pairwise/driver.h"

namespace clstats {
namespace {

constexpr double kLeastNarrowSeconds = 5e-4;  // Shorter runs in double are left there.

// Narrower vectors divide as many elements in a cycle, but are slower at fractional powers. Only
// long rows repay the build of another program.
Work work_on(const Pass& pass, Size rows, Size cols) {
  const bool is_short = pass.work == Work::Heavy && pass.power != 0 && rows <= 32 && cols > 4096;
  return is_short ? Work::Short : pass.work;
}

// Leaves out nulls.
template <typename Files = std::initializer_list<const char*>>
void add_files(TileJob& job, const Files& files) {
  for (const char* file : files) {
    if (file != nullptr) job.files.emplace_back(file);
  }
}

}  // namespace

Slice PairwiseDriver::pack_slice(const Pass& pass, Size first_column) {
  const Range columns = part(first_column, plan_.slice, x_.cols());
  const PackedRows x = x_packer_.get(x_block_, columns, pass.transform);
  const Transform for_y =
      pass.transform == Transform::ExpandLeft ? Transform::ExpandRight : pass.transform;
  const PackedRows y = (on_diagonal() ? x_packer_ : y_packer_).get(y_block_, columns, for_y);
  met_non_finite_ |= x.non_finite_rows + y.non_finite_rows > 0;
  return {columns, x, y};
}

bool PairwiseDriver::can_serve(const Pass& pass) {
  if (!pass.uses_products() && !pass.needs_finite_rows) return true;
  if (pass.transform == Transform::ExpandLeft) {
    const Slice centred = pack_slice(plan_.passes.front());
    return centred.x.non_finite_rows + centred.y.non_finite_rows > 0;
  }
  const Slice slice = pack_slice(pass);
  if (!slice.x.norms && !pass.needs_finite_rows) return true;
  return slice.x.non_finite_rows < x_block_.size() && slice.y.non_finite_rows < y_block_.size();
}

void PairwiseDriver::report_progress(double share) {
  reported_ = std::max(reported_, block_share_.at(share));
  client().report_progress(std::min(reported_, 1.0));
}

void PairwiseDriver::reserve_carry(Size bytes) {
  if (bytes <= carry_bytes_) return;
  carry_ = nullptr;
  carry_ = context().pool().acquire(bytes);
  carry_bytes_ = bytes;
}

// Small whole numbers have exact products on every path, so the data may decide this one.
std::optional<Rates> PairwiseDriver::whole_number_form(const Slice& slice, Size cells) const {
  if (!slice.x.fits_int8 || !slice.y.fits_int8) return std::nullopt;
  if (plan_.residues) return plan_.residues;
  return choose_narrow_form(context(), Narrow::Int8, [&](const Rates& rates) {
    const double in_double = 2 * static_cast<double>(slice.columns.size()) / rates.doubles;
    return rates.forced ||
           (in_double * static_cast<double>(cells * kCell * kCell) > kLeastNarrowSeconds &&
            seconds_per_pair(rates, slice.columns.size(), 0) < in_double);
  });
}

TileJob PairwiseDriver::formula(const Pass& pass, bool may_be_missing) const {
  TileJob job{ProgramSpec()
                  .define("REAL", plan_.real)
                  .define("POWER", pass.power)
                  .define("ROOTED", Size{pass.rooted})
                  .define("FUSED", Size{pass.fused})
                  .define("RESIDUES", Size{pass.moduli > 0})
                  .define("DROPS_COLUMNS", Size{pass.has_lean_variant && may_be_missing}),
              {}};
  add_files(job, {"pairwise/arguments"});
  if (pass.power == 0)
    add_files(job, {"pairwise/metrics/quotient", "pairwise/metrics/fractional_power"});
  add_files(job, {"pairwise/metrics/metric"});
  if (plan_.metric.formula) plan_.metric.formula->add_source(job.options, pass.needs_finite_rows);
  if (pass.uses_products()) add_files(job, {"pairwise/metrics/dot_product"});
  add_files(job, pass.uses);
  job.files.push_back(std::string("pairwise/metrics/") + pass.formula);
  return job;
}

TileJob PairwiseDriver::tile_job(const Pass& pass, const EpilogueKernel& epilogue, bool sliced,
                                 bool may_be_missing) const {
  TileJob job = formula(pass, may_be_missing);
  epilogue.define(job.options.define("SLICED", Size{sliced}));
  add_files(job, epilogue.files);
  add_files(job, {"pairwise/driver"});
  return job;
}

// A pair runs through `of_all` columns.
void PairwiseDriver::bind_slice(Kernel& kernel, const Slice& slice, Size of_all,
                                double parameter) const {
  SliceArguments arguments{};
  arguments.columns = x_.cols();
  arguments.resumes = Size{slice.columns.begin > 0};
  arguments.pauses = Size{slice.columns.end < of_all};
  kernel.bind(by_value(arguments), carry_, Real{plan_.real, parameter}, slice.x.norms,
              slice.y.norms, captured_);
}

std::vector<Cell> PairwiseDriver::listed(const std::vector<Cell>* cells) const {
  if (cells != nullptr) return *cells;
  return list_cells({0, x_block_.size()}, {0, y_block_.size()}, triangle_ && on_diagonal());
}

// The three parts of the expansion are summed apart, as slices are. Exchanging x and y exchanges
// the first two sums, and so changes no bit.
void PairwiseDriver::run_expanded(const Pass& pass, const std::vector<Cell>& cells,
                                  const EpilogueKernel& epilogue, ProgressShare share) {
  Slice slice = pack_slice(pass);
  const TileJob job = tile_job(pass, epilogue, true, false);
  const auto count = static_cast<Size>(cells.size());
  const Size room =
      std::min({kMostBufferBytes, context().device().max_buffer, context().pool().room(0)});
  const Size most = std::clamp<Size>(room / (kCarriedProducts + Size{sizeof(Cell)}), 1, count);
  reserve_carry(most * kCarriedProducts);
  const Size depth = x_.cols();
  for (Size first = 0; first < count; first += most) {
    const Range batch = part(first, most, count);
    const Buffer list =
        context().upload(std::vector<Cell>(cells.begin() + batch.begin, cells.begin() + batch.end));
    for (Size left = 0; left < 3 * depth; left += depth) {
      slice.columns = {left, left + depth};
      const TileLoop loop(pass.work, {slice.x.rows.block({0, x_block_.size()}, slice.columns)},
                          {slice.y.rows.block({0, y_block_.size()}, slice.columns)}, job);
      bind_slice(loop.kernel(), slice, 3 * depth, pass.parameter);
      epilogue.bind(loop.kernel());
      loop.run(list, batch.size(), [&](double done) {
        report_progress(share.of(batch, count).of(slice.columns, 3 * depth).at(done));
      });
    }
  }
  // The footprint holds only one cell's.
  carry_ = nullptr;
  carry_bytes_ = 0;
}

void PairwiseDriver::run_pass(const Pass& pass, const std::vector<Cell>* cells,
                              const EpilogueKernel& epilogue, ProgressShare share) {
  if (pass.transform == Transform::ExpandLeft)
    return run_expanded(pass, listed(cells), epilogue, share);
  if (is_sliced() && pass.uses_products() && cells == nullptr) {
    // Slices may run in different loops, which find a pair's carry by its cell's place in one list.
    const std::vector<Cell> all = listed(nullptr);
    return run_pass(pass, &all, epilogue, share);
  }
  const bool lower = triangle_ && on_diagonal();
  const Size count = cells != nullptr ? static_cast<Size>(cells->size())
                                      : count_cells(x_block_.size(), y_block_.size(), lower);
  if (is_sliced()) {
    reserve_carry(count *
                  (pass.uses_products() ? kCarriedProducts : kCell * kCell * plan_.state_bytes()));
  }
  std::optional<CellPairs> pairs;
  bool exact = !epilogue.sums_rows;
  for (Size first = 0; first < x_.cols(); first += plan_.slice) {
    const Slice slice = pack_slice(pass, first);
    // All slices need one State, so they cannot choose their variant by what they hold.
    const TileJob job =
        tile_job(pass, epilogue, is_sliced(),
                 is_sliced() || slice.x.non_finite_rows + slice.y.non_finite_rows > 0);
    const bool may_underflow =
        is_sliced() || epilogue.sums_rows || slice.x.has_tiny || slice.y.has_tiny;
    exact = exact && slice.x.fits_int8 && slice.y.fits_int8;
    double parameter = pass.parameter;
    if (pass.guards_underflow && !may_underflow) parameter = 0;
    if (pass.guards_rounding && exact) parameter = -1;
    const auto bind = [&](Kernel& kernel) {
      bind_slice(kernel, slice, x_.cols(), parameter);
      epilogue.bind(kernel);
    };
    const auto progress = [&](double done) {
      report_progress(share.of(slice.columns, x_.cols()).at(done));
    };

    const auto whole = pass.uses_products() && !epilogue.sums_rows ? whole_number_form(slice, count)
                                                                   : std::nullopt;
    if (const auto narrow = whole || pass.moduli == 0 ? whole : plan_.residues) {
      const Size moduli = whole ? 0 : pass.moduli;
      const SplitRows x = x_packer_.split(pass.transform, moduli);
      const SplitRows y = on_diagonal() ? x : y_packer_.split(pass.transform, moduli);
      if (!pairs) {
        pairs = cells != nullptr ? CellPairs(context(), *cells)
                                 : CellPairs(context(), x_block_.size(), y_block_.size(), lower);
      }
      multiply_split(context(), *narrow, x, y, *pairs, {job, plan_.real, bind}, progress);
      continue;
    }
    const TileLoop loop(work_on(pass, x_.rows(), x_.cols()), {slice.x.rows}, {slice.y.rows}, job);
    tile_cols_ = loop.tile_cols();
    bind(loop.kernel());
    if (cells != nullptr) {
      loop.run(*cells, progress);
    } else {
      loop.run_all(slice.columns.size(), lower, progress);
    }
  }
}

void PairwiseDriver::run_direct(const Pass& pass, const std::vector<const char*>& files,
                                const char* name, FunctionRef<void(Kernel&, const Slice&)> launch) {
  TileJob job = formula(pass, true);
  job.options.define("ACCUMULATED", plan_.real).define("LANES", Size{1}).add("tile/lanes");
  add_files(job, files);
  for (const std::string& file : job.files) job.options.add(file);
  Kernel& kernel = context().kernel(job.options, name);
  if (is_sliced()) reserve_carry(listed_states_ * plan_.state_bytes());
  for (Size first = 0; first < x_.cols(); first += plan_.slice) {
    const Slice slice = pack_slice(pass, first);
    bind_slice(kernel, slice, x_.cols(), pass.parameter);
    launch(kernel, slice);
  }
}

}  // namespace clstats
