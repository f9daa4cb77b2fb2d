#include "tile/gemm_residues.h"

#include <array>
#include <cmath>

namespace clstats {
namespace {

// The fewest that serve normal data. The guard may add two.
constexpr Size kModuliForDouble = 14, kModuliForFloat = 7, kMostFurtherModuli = 2;
constexpr cl_uint kNotServed = kMostFurtherModuli + 1;

// The roundings of a rebuilt element, in units of its type's, with a little to spare.
constexpr double kFinalRoundings = 4;
// Rows that share fewer columns than this seldom pass the guard.
constexpr double kLeastOverlap = 8;
// Rows that fill this share of their columns must overlap. Others are first guarded on a sample.
constexpr double kSurelyOccupied = 0.55;
constexpr std::size_t kSampledCells = 48;

constexpr double kFixedSeconds = 2e-4;  // Of the launches, and of waiting for their findings.
constexpr double kLeastGain = 1.1;

}  // namespace

// An operand, and what measuring it has found.
struct ResidueGemm::Side {
  BalancedOperand x;
  RowScales scales;
  std::vector<CellSummary> cells = {};
  std::optional<SplitRows> magnitudes = {};

  double exact_bits() const {
    cl_int most = 0;
    for (const CellSummary& cell : cells) most = std::max(most, cell.exact_bits);
    return most / 16.0;
  }
  bool fits_int8() const {
    return std::none_of(cells.begin(), cells.end(), [](auto cell) { return cell.exceeds_int8; });
  }
  double mean_occupied() const {
    double total = 0;
    for (const CellSummary& cell : cells) total += cell.occupied;
    return total / static_cast<double>(x.operand.rows());
  }
  bool can_serve(cl_int row) const { return cells[row / kCell].unservable == 0; }
};

struct ResidueGemm::Choice {
  Size moduli;
  bool exact;
  std::vector<bool> served;  // For each cell.
};

ResidueGemm::ResidueGemm(const TileOperand& a, const TileOperand& b, bool symmetric)
    : context_(&a.x.context()),
      type_(a.x.type()),
      a_rows_(a.rows()),
      b_rows_(b.rows()),
      depth_(a.depth()),
      symmetric_(symmetric),
      moduli_(type_ == DType::Double ? kModuliForDouble : kModuliForFloat) {
  const auto down = static_cast<double>(ceil_div(a_rows_, kCell));
  const auto across = static_cast<double>(ceil_div(b_rows_, kCell));
  cells_ = across * (symmetric ? down - (across - 1) / 2 : down);
}

// Cuts the columns into equal slices, whose split rows leave a quarter of the room to the sums.
bool ResidueGemm::fit_depth(Size room, Size largest_buffer) {
  const Size planes = moduli_ + kMostFurtherModuli;
  const Size a_rows = round_up(a_rows_, kCell), b_rows = symmetric_ ? 0 : round_up(b_rows_, kCell);
  room -= (a_rows + b_rows) * RowScales::kBytes + least_workspace(planes) +
          static_cast<Size>(cells_) * 64 + std::min(depth_, kDeepestResidues) * 32;
  const Size most = std::min({kDeepestResidues, room * 3 / 4 / (planes * (a_rows + b_rows)),
                              largest_buffer / (planes * std::max(a_rows, b_rows))}) /
                    Panels::kLineBytes * Panels::kLineBytes;
  if (most <= 0 || std::max(a_rows, b_rows) * RowScales::kBytes > largest_buffer) return false;
  const Size slices = ceil_div(depth_, most);
  depth_ = ceil_div(depth_, slices);
  // Adding up the slices rounds too, which the bound for all the columns must cover.
  return slices == 1 || std::sqrt(slices) + 1 <= std::sqrt(depth_);
}

// Of splitting and multiplying.
double ResidueGemm::seconds(double cells, Size moduli) const {
  const auto elements = static_cast<double>((a_rows_ + (symmetric_ ? 0 : b_rows_)) * depth_);
  return cells * kCell * kCell * seconds_per_pair(rates_, depth_, moduli) +
         elements * static_cast<double>(size_of(type_) + moduli + 1) / rates_.memory;
}

double ResidueGemm::wide_seconds(double cells) const {
  return cells * 2 * kCell * kCell * static_cast<double>(depth_) / rates_.of(type_);
}

// With the guard, and with measuring the rows.
bool ResidueGemm::pays(Size moduli) const {
  const double own = kFixedSeconds + seconds(0, 0) + seconds(cells_, 0) + seconds(cells_, moduli);
  return kLeastGain * own < wide_seconds(cells_);
}

std::optional<ResidueGemm> ResidueGemm::plan(const TileOperand& a, const TileOperand& b,
                                             bool symmetric) {
  if (a.depth() == 0) return std::nullopt;
  Context& context = a.x.context();
  ResidueGemm whole(a, b, symmetric);
  std::optional<ResidueGemm> sliced;
  const auto worth_measuring = [&](ResidueGemm& gemm, const Rates& rates) {
    gemm.rates_ = rates;
    // Whole numbers may pay where other data do not, if it costs little to find out.
    const double measuring = kFixedSeconds / 2 + gemm.seconds(0, 0);
    return rates.forced || gemm.pays(gemm.moduli_) ||
           (gemm.pays(0) && 20 * measuring < gemm.wide_seconds(gemm.cells_));
  };
  const auto rates = choose_narrow_form(context, Narrow::Int8, [&](const Rates& offered) {
    if (!worth_measuring(whole, offered)) return false;
    sliced = whole;
    const Size wanted = 2 * kMostModuli * (a.rows() + b.rows()) * a.depth();
    const Size room = context.pool().room(std::min(wanted, context.device().memory / 8));
    return sliced->fit_depth(room, context.device().max_buffer) &&
           worth_measuring(*sliced, offered);
  });
  if (!rates) return std::nullopt;
  return sliced;
}

// Rows that are whole after scaling need no rounding, and only the moduli that their lengths ask.
std::optional<ResidueGemm::Choice> ResidueGemm::exact_choice(const Side& a, const Side& b,
                                                             const std::vector<Cell>& cells) const {
  const double longest = std::exp2(std::max(a.exact_bits(), b.exact_bits()));
  const double mean_length = std::exp2((a.exact_bits() + b.exact_bits()) / 2);
  Size moduli = 0;
  if (!a.fits_int8() || !b.fits_int8()) {
    for (moduli = 2; room_of(moduli) < mean_length;) {
      if (++moduli > moduli_) return std::nullopt;
    }
    if (longest > room_of(kMostModuli)) return std::nullopt;
  }
  Choice choice{moduli, true, {}};
  for (const Cell cell : cells) choice.served.push_back(a.can_serve(cell.i) && b.can_serve(cell.j));
  return choice;
}

// For each cell, the further moduli that it needs, or kNotServed.
std::vector<cl_uint> ResidueGemm::run_guard(const Side& a, const Side& b,
                                            const CellPairs& pairs) const {
  const Size cells = pairs.cells;
  // The last hundredth covers the guard's own arithmetic.
  const double roundoff = type_ == DType::Double ? 0x1p-53 : 0x1p-24;
  const double roundings = std::sqrt(a.x.operand.depth()) - kFinalRoundings;
  const Real tolerance{DType::Float, 0.99 * roundoff * std::max(0.0, roundings)};
  const auto gain = [this](Size further) {
    return Real{DType::Float, std::exp2(bits_gained(moduli_, moduli_ + further))};
  };
  std::vector<std::array<cl_uchar, kNotServed + 1>> flags(cells);
  const Size bytes = cells * Size{sizeof flags[0]};
  const Buffer found = context_->zeros(bytes);
  const auto bind = [&](Kernel& kernel) {
    kernel.bind(a.scales.bounds, b.scales.bounds, tolerance, gain(1), gain(2), found);
  };
  // Written inside the next braces, g++ 12 would destroy it twice if copying `bind` threw.
  const TileJob guard{{}, {"tile/residues/guard"}};
  multiply_split(*context_, rates_, *a.magnitudes, *b.magnitudes, pairs,
                 {guard, DType::Float, bind, false}, nullptr);
  context_->read(found, flags.data(), bytes);
  std::vector<cl_uint> levels;
  levels.reserve(flags.size());
  for (const auto& met : flags) levels.push_back(met[3] != 0 ? 3 : met[2] != 0 ? 2 : met[1]);
  return levels;
}

// The level that gives the shortest time, from the levels of all cells or of a sample. Nothing if
// the wide type alone is faster.
std::optional<cl_uint> ResidueGemm::best_level(const std::vector<cl_uint>& levels) const {
  // A few wide cells take as long as a device full of them.
  const double fewest = static_cast<double>(context_->device().compute_units) / 2;
  double least = rates_.forced ? INFINITY : wide_seconds(cells_);
  std::size_t count = 0;
  std::optional<cl_uint> best;
  for (cl_uint level = 0; level < kNotServed; ++level) {
    const auto more = std::count(levels.begin(), levels.end(), level);
    count += more;
    const double served = cells_ * static_cast<double>(count) / static_cast<double>(levels.size());
    const double left_over = count < levels.size() ? std::max(cells_ - served, fewest) : 0;
    const double time = seconds(served, moduli_ + level) + wide_seconds(left_over);
    if (more > 0 && (rates_.forced || time < least)) {
      least = time;
      best = level;
    }
  }
  return best;
}

// The sides are copies, which hold their magnitudes only this long.
std::optional<ResidueGemm::Choice> ResidueGemm::guarded_choice(Side a, Side b,
                                                               const std::vector<Cell>& cells,
                                                               const CellPairs& pairs) const {
  const auto depth = static_cast<double>(a.x.operand.depth());
  const bool hopeless = a.mean_occupied() * b.mean_occupied() < kLeastOverlap * depth;
  if (!rates_.forced && (hopeless || !pays(moduli_))) return std::nullopt;

  a.magnitudes = split_magnitudes(a.x, a.scales);
  b.magnitudes = symmetric_ ? a.magnitudes : split_magnitudes(b.x, b.scales);
  const bool doubtful = std::min(a.mean_occupied(), b.mean_occupied()) < kSurelyOccupied * depth;
  if (doubtful && cells.size() > 4 * kSampledCells) {
    std::vector<Cell> sample;
    // An odd step meets all the columns of a strip.
    const std::size_t step = cells.size() / kSampledCells | 1;
    for (std::size_t at = step / 2; at < cells.size(); at += step) sample.push_back(cells[at]);
    if (!best_level(run_guard(a, b, {*context_, sample}))) {
      return std::nullopt;
    }
  }
  const std::vector<cl_uint> levels = run_guard(a, b, pairs);
  const std::optional<cl_uint> best = best_level(levels);
  if (!best) return std::nullopt;
  Choice choice{moduli_ + *best, false, {}};
  for (const cl_uint level : levels) choice.served.push_back(level <= *best);
  return choice;
}

std::optional<std::vector<Cell>> ResidueGemm::run(const TileOperand& a, const TileOperand& b,
                                                  const ResidueJob& job,
                                                  const TileLoop::Progress& after_batch) const {
  const std::vector<Cell> cells = list_cells({0, a_rows_}, {0, b_rows_}, symmetric_);
  CellPairs pairs(*context_, cells);
  BalancedOperand balanced_a{a}, balanced_b{b};
  if (!symmetric_) balance_columns(balanced_a, balanced_b);
  Side left{balanced_a, {balanced_a, room_of(moduli_)}};
  Side right = symmetric_ ? left : Side{balanced_b, {balanced_b, room_of(moduli_)}};
  left.cells = left.scales.read_summaries();
  right.cells = symmetric_ ? left.cells : right.scales.read_summaries();

  const auto is_servable = [&](Cell cell) {
    return left.can_serve(cell.i) && right.can_serve(cell.j);
  };
  const auto servable = static_cast<double>(std::count_if(cells.begin(), cells.end(), is_servable));
  if (servable == 0 || (!rates_.forced && servable < cells_ / 4)) return std::nullopt;
  std::optional<Choice> choice = exact_choice(left, right, cells);
  if (choice && !rates_.forced && seconds(servable, choice->moduli) > wide_seconds(servable)) {
    return std::nullopt;
  }
  if (!choice) choice = guarded_choice(left, right, cells, pairs);
  if (!choice) return std::nullopt;

  std::vector<Cell> served, others;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    (choice->served[at] ? served : others).push_back(cells[at]);
  }
  if (!others.empty()) pairs = CellPairs(*context_, served);
  const auto split = [&](const Side& side) {
    if (choice->exact) return split_rows(side.x, choice->moduli, side.scales.exact_shifts);
    return split_rows(side.x, choice->moduli, side.scales.shifts,
                      bits_gained(moduli_, choice->moduli));
  };
  const SplitRows split_a = split(left);
  SplitRows split_b = symmetric_ ? split_a : split(right);
  split_b.panels.rows = b_rows_;
  multiply_split(*context_, rates_, split_a, split_b, pairs, job, after_batch);
  return others;
}

}  // namespace clstats
