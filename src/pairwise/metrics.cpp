#include "pairwise/metrics.h"

#include <algorithm>
#include <cmath>

#include "runtime/error.h"

namespace clstats {
namespace {

// Up to here squares are summed as stats::dist sums them, which gives its bits and its ties.
constexpr Size kPlainSumColumns = 32;
// The columns of a slice. Products are summed a slice at a time, which keeps their rounding within
// the promised accuracy. It also bounds the time of one work-group.
constexpr Size kManyColumns = 4096;
constexpr Size kManyPowers = 512;
// From here large tiles fill the device.
constexpr Size kManyRows = 4096;
// From here products pick neighbours faster than direct sums do: in double, and in fp16.
constexpr Size kFewestEstimated = 8, kFewestPrefiltered = 2;
constexpr double kLargestWholePower = 16;
// Residues take moduli until a pair is served at this share of its squared lengths.
constexpr double kMostResidueGuard = 1.0 / 16;
// Less work does not repay building the kernels for residues, or those for rows with NA.
constexpr double kLeastResidueSeconds = 2e-3;
constexpr double kLeastExpandedTerms = 1e9;

// Bounds the error of |a|^2 + |b|^2 - 2 a.b, as a share of |a|^2 + |b|^2: see docs/tensor-cores.md.
double product_rounding(Size columns, Size moduli = 0) {
  const auto depth = static_cast<double>(std::min(columns, kManyColumns));
  const auto slices = static_cast<double>(ceil_div(columns, kManyColumns));
  const double of_slice = moduli == 0 ? depth * 0x1p-53 : 2.01 * std::sqrt(depth) / room_of(moduli);
  return of_slice + (2 * slices + 14) * 0x1p-53;
}

// Of a sum of squares.
double tolerance_of(const PassRequest& request, bool rooted) {
  return (request.out == DType::Double ? 0.9e-12 : 9e-6) * (rooted ? 2 : 1);
}

// The share of |a|^2 + |b|^2 that a fast formula must leave, to keep the promised accuracy.
double gram_guard(const PassRequest& request, bool rooted, Size moduli = 0) {
  return product_rounding(request.columns, moduli) / tolerance_of(request, rooted);
}

// The passes of a fast formula: on int8 residues where those pay, and in double unless that is slow
// or would serve no more pairs.
std::vector<Pass> product_passes(const PassRequest& request, Pass pass, bool rooted) {
  pass.parameter = gram_guard(request, rooted);
  if (!request.residues) return {pass};
  const Rates& rates = *request.residues;
  Pass narrow = pass;
  for (narrow.moduli = 5; narrow.moduli < kMostModuli; ++narrow.moduli) {
    if (gram_guard(request, rooted, narrow.moduli) <= kMostResidueGuard) break;
  }
  narrow.parameter = gram_guard(request, rooted, narrow.moduli);
  const Size depth = std::min(request.columns, kManyColumns);
  const double in_double = 2 * static_cast<double>(depth) / rates.doubles;
  const double in_int8 = seconds_per_pair(rates, depth, narrow.moduli);
  if (!rates.forced && in_int8 > in_double) return {pass};
  if (2 * pass.parameter > narrow.parameter || 4 * rates.doubles < rates.floats) return {narrow};
  return {narrow, pass};
}

Pass gram_pass(bool rooted) {
  Pass gram{"gram", Work::Small, Transform::Centre};
  gram.power = 2;
  gram.rooted = rooted;
  return gram;
}

std::vector<Pass> power_passes(const PassRequest& request, double p, bool rooted = true) {
  const bool whole = p == std::floor(p) && p <= kLargestWholePower;
  Pass direct{"power", p == 1 || p == 2 ? Work::Light : Work::Heavy};
  direct.power = whole ? static_cast<Size>(p) : 0;
  direct.rooted = rooted;
  direct.parameter = p;
  Pass scaled = direct;
  scaled.formula = "scaled";
  scaled.work = Work::Heavy;
  direct.has_lean_variant = true;

  if (request.real == DType::Float) {
    if (p != 2) return {p == 1 ? direct : scaled};
    direct.fused = true;
    direct.parameter = 0x1p-100;
    direct.guards_underflow = true;
    return {direct, scaled};
  }
  if (p != 2 || request.columns <= kPlainSumColumns) return {direct};
  direct.fused = true;
  Pass gram = gram_pass(rooted);
  gram.guards_rounding = true;
  std::vector<Pass> passes = product_passes(request, gram, rooted);
  const auto rows = static_cast<double>(request.rows),
             columns = static_cast<double>(request.columns);
  const bool repays =
      rows * rows * columns > kLeastExpandedTerms || (request.residues && request.residues->forced);
  if (request.columns <= kManyColumns && repays) {
    Pass missing = gram_pass(rooted);
    missing.formula = "gram_missing";
    missing.transform = Transform::ExpandLeft;
    // The sums of squares err by as much again as the product.
    missing.parameter = 2 * gram_guard(request, rooted);
    passes.push_back(missing);
  }
  passes.push_back(direct);
  return passes;
}

std::vector<Pass> angle_passes(const PassRequest& request, Transform transform) {
  std::vector<Pass> passes;
  Pass chord{"chord", Work::Heavy, transform};
  chord.parameter = 0.5;
  if (request.real == DType::Double) {
    passes = product_passes(request, {"angle", Work::Small, transform}, false);
    // The chord's own product runs through all the columns.
    chord.parameter =
        request.columns > kManyColumns ? 0.5 : std::min(0.5, gram_guard(request, false));
  }
  passes.push_back(chord);
  return passes;
}

std::vector<Pass> binary_passes(const PassRequest& request) {
  const Pass counts{"binary", Work::Heavy, Transform::Indicate, true};
  if (request.real == DType::Float) return {counts};
  return {{"overlap", Work::Small, Transform::Indicate}, counts};
}

std::vector<Pass> canberra_passes(const PassRequest& request) {
  Pass finite{"canberra_finite", Work::Heavy, Transform::Bound}, any{"canberra", Work::Heavy};
  finite.needs_finite_rows = true;
  finite.fused = request.columns > kPlainSumColumns;
  any.uses = {"pairwise/metrics/canberra_state"};
  finite.uses = {any.uses.front(), "pairwise/bounds", "pairwise/metrics/quotient"};
  return {finite, any};
}

std::vector<Pass> function_passes(const PassRequest& request) {
  const Formula& formula = *request.formula;
  if (!formula.fits(request.columns))
    throw Error(ErrorKind::Internal, "A distance function does not match the columns.");
  const auto variant = [&](bool lean) {
    Pass pass{"traced", formula.is_light(lean) ? Work::Light : Work::Heavy,
              formula.has_lean_variant() ? Transform::Total : Transform::None};
    pass.needs_finite_rows = lean;
    return pass;
  };
  if (!formula.has_lean_variant()) return {variant(false)};
  return {variant(true), variant(false)};
}

std::vector<Pass> one_pass(const Pass& pass) { return {pass}; }

PassRequest make_request(const Metric& metric, double p, const Matrix& y, DType out) {
  const Context& context = y.context();
  // The root of a power below 1/2 magnifies the rounding of float beyond the promised accuracy.
  const bool magnifies = metric.has(Metric::kTakesPower) && p < 0.5;
  if (magnifies && !context.device().has_double) {
    throw Error(ErrorKind::Type, text("A `p` below 0.5 needs double precision, which the device (",
                                      context.device().name, ") lacks."));
  }
  return {p,
          magnifies || prefers_double(context) ? DType::Double : out,
          out,
          y.rows(),
          y.cols(),
          {},
          metric.formula.get()};
}

PairwisePlan make_plan(const Metric& metric, const PassRequest& request) {
  std::vector<Pass> passes = metric.passes(request);
  const bool is_slow =
      passes.front().power == 0 || (metric.formula && passes.front().work == Work::Heavy);
  const Size slice = is_slow ? kManyPowers : kManyColumns;
  return {metric, request.real, slice, std::move(passes), request.residues};
}

}  // namespace

// A new metric needs a row here, its formula in inst/kernels/pairwise/metrics, and a line in ?dist.
const std::vector<Metric>& metric_table() {
  using Request = const PassRequest&;
  static const std::vector<Metric> table{
      {"euclidean", Metric::kInStats, 1, [](Request r) { return power_passes(r, 2); }},
      {"maximum", Metric::kInStats, 5,
       [](Request) {
         return one_pass({"maximum", Work::Light});
       }},
      {"manhattan", Metric::kInStats, 5, [](Request r) { return power_passes(r, 1); }},
      {"canberra", Metric::kInStats, 15, canberra_passes},
      {"binary", Metric::kInStats | Metric::kWarnsOfInfinities, 5, binary_passes},
      {"minkowski", Metric::kInStats | Metric::kTakesPower, 30,
       [](Request r) { return power_passes(r, r.p); }},
      {"sqEuclidean", 0, 1, [](Request r) { return power_passes(r, 2, false); }},
      {"cosine", 0, 1, [](Request r) { return angle_passes(r, Transform::Normalise); }},
      {"correlation", 0, 1, [](Request r) { return angle_passes(r, Transform::Standardise); }},
  };
  return table;
}

const Metric& find_metric(const std::string& name) {
  for (const Metric& metric : metric_table()) {
    if (name == metric.name) return metric;
  }
  throw Error(ErrorKind::Internal, "Unknown distance method.");
}

Metric function_metric(Formula formula) {
  const double cost = formula.is_light(formula.has_lean_variant()) ? 6 : 30;
  return {"function", 0, cost, function_passes, std::make_shared<Formula>(std::move(formula))};
}

PairwisePlan plan_distances(const Metric& metric, double p, const Matrix& y, DType out) {
  PassRequest request = make_request(metric, p, y, out);
  const auto uses_residues = [&](const Rates& rates) {
    const auto rows = static_cast<double>(y.rows());
    const double seconds = rows * rows * static_cast<double>(y.cols()) / rates.doubles;
    request.residues = rates;
    return (rates.forced || seconds > kLeastResidueSeconds) &&
           metric.passes(request).front().moduli > 0;
  };
  request.residues = choose_narrow_form(y.context(), Narrow::Int8, uses_residues);
  PairwisePlan plan = make_plan(metric, request);
  for (Pass& pass : plan.passes) {
    const bool large = y.rows() >= kManyRows && y.cols() >= kCell;
    if (pass.uses_products() && large && prefers_double(y.context())) pass.work = Work::Product;
  }
  return plan;
}

PairwisePlan plan_filter(const Metric& metric, double p, const Matrix& y, DType out) {
  PairwisePlan plan = make_plan(metric, make_request(metric, p, y, out));
  Pass direct = plan.passes.back();
  if (plan.real == DType::Double && direct.power == 2) {
    direct.fused = false;  // For the bits of stats::dist, and so its order among near ties.
    plan.passes = {direct};
    const bool has_fp16 = !narrow_rates(y.context().device()).empty();
    if (y.cols() >= (has_fp16 ? kFewestPrefiltered : kFewestEstimated))
      plan.passes = {gram_pass(direct.rooted), direct};
  }
  Pass& first = plan.passes.front();
  if (!first.uses_products()) return plan;
  first.parameter = product_rounding(y.cols());
  if (y.cols() > kManyColumns || first.transform == Transform::Indicate) plan.passes = {direct};
  return plan;
}

}  // namespace clstats
