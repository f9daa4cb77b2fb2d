#include "pairwise/metrics.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "runtime/error.h"

namespace clstats {
namespace {

// Up to here squares are summed as stats::dist sums them, which gives its bits and its ties.
constexpr Size kFewColumns = 32;
// Past here rounding could pass the promised accuracy, unless it is that of stats::dist. It also
// bounds the time of one work-group.
constexpr Size kManyColumns = 4096;
constexpr Size kManyPowers = 512;
// From here products pick neighbours faster than direct sums do.
constexpr Size kFewestEstimated = 8;
constexpr double kLargestWholePower = 16;

double product_rounding(Size columns) { return static_cast<double>(columns + 16) * 0x1p-53; }

// The share of |a|^2 + |b|^2 that metrics/gram.cl must leave, to keep the promised accuracy.
double gram_guard(DType out, Size columns, bool rooted) {
  const double tolerance = (out == DType::Double ? 0.9e-12 : 1e-6) * (rooted ? 2 : 1);
  return product_rounding(columns) / tolerance;
}

Pass gram_pass(bool rooted, double parameter) {
  Pass gram{"gram", Work::Small, Transform::Centre};
  gram.power = 2;
  gram.rooted = rooted;
  gram.parameter = parameter;
  return gram;
}

std::vector<Pass> power_passes(const PassRequest& request, double p, bool rooted = true) {
  const auto [real, out, columns] = std::tie(request.real, request.out, request.columns);
  const bool whole = p == std::floor(p) && p <= kLargestWholePower;
  Pass direct{"power", p == 1 || p == 2 ? Work::Light : Work::Heavy};
  direct.power = whole ? static_cast<Size>(p) : 0;
  direct.rooted = rooted;
  direct.parameter = p;
  Pass scaled = direct;
  scaled.formula = "scaled";
  scaled.work = Work::Heavy;
  direct.has_lean_variant = true;

  if (real == DType::Float) {
    if (p != 2) return {p == 1 ? direct : scaled};
    direct.fused = true;
    direct.parameter = 0x1p-100;
    direct.guards_underflow = true;
    return {direct, scaled};
  }
  if (p != 2 || columns <= kFewColumns || columns > kManyColumns) return {direct};
  direct.fused = true;
  return {gram_pass(rooted, gram_guard(out, columns, rooted)), direct};
}

std::vector<Pass> angle_passes(const PassRequest& request, Transform transform) {
  const auto [real, out, columns] = std::tie(request.real, request.out, request.columns);
  Pass chord{"chord", Work::Heavy, transform};
  chord.parameter = real == DType::Float ? 0.5 : std::min(0.5, gram_guard(out, columns, false));
  if (real == DType::Float || columns > kManyColumns) return {chord};
  Pass angle{"angle", Work::Small, transform};
  angle.parameter = chord.parameter;
  return {angle, chord};
}

std::vector<Pass> one_pass(const Pass& pass) { return {pass}; }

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
      {"canberra", Metric::kInStats, 30,
       [](Request) {
         return one_pass({"canberra", Work::Heavy});
       }},
      {"binary", Metric::kInStats | Metric::kWarnsOfInfinities, 5,
       [](Request) {
         return one_pass({"binary", Work::Heavy, Transform::Indicate, true});
       }},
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

PairwisePlan plan_distances(const Metric& metric, double p, const Context& context, DType out,
                            Size columns) {
  // The root of a power below 1/2 magnifies the rounding of float beyond the promised accuracy.
  const bool magnifies = metric.has(Metric::kTakesPower) && p < 0.5;
  if (magnifies && !context.device().has_double) {
    throw Error(ErrorKind::Type, text("A `p` below 0.5 needs double precision, which the device (",
                                      context.device().name, ") lacks."));
  }
  const DType real = magnifies || prefers_double(context) ? DType::Double : out;
  std::vector<Pass> passes = metric.passes({p, real, out, columns});
  const Size slice = passes.front().power == 0 ? kManyPowers : kManyColumns;
  return {&metric, real, slice, std::move(passes)};
}

PairwisePlan plan_filter(PairwisePlan plan, Size columns) {
  Pass direct = plan.passes.back();
  if (plan.real == DType::Double && direct.power == 2) {
    direct.fused = false;  // For the bits of stats::dist, and so its order among near ties.
    plan.passes = {direct};
    if (columns >= kFewestEstimated && columns <= kManyColumns) {
      plan.passes = {gram_pass(direct.rooted, 0), direct};
    }
  }
  Pass& first = plan.passes.front();
  if (first.uses_products()) first.parameter = product_rounding(columns);
  return plan;
}

}  // namespace clstats
