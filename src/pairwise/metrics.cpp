#include "pairwise/metrics.h"

#include <algorithm>
#include <cmath>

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

std::vector<Pass> power_passes(double p, bool rooted, DType real, DType out, Size columns) {
  const bool whole = p == std::floor(p) && p <= kLargestWholePower;
  Pass direct{"power", p == 1 || p == 2 ? Work::Light : Work::Heavy};
  direct.power = whole ? static_cast<Size>(p) : 0;
  direct.rooted = rooted;
  direct.parameter = p;
  Pass scaled = direct;
  scaled.file = "scaled";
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
  Pass gram{"gram", Work::Small, Values::Centred, 2, rooted};
  gram.parameter = gram_guard(out, columns, rooted);
  return {gram, direct};
}

std::vector<Pass> angle_passes(Values values, DType real, DType out, Size columns) {
  Pass chord{"chord", Work::Heavy, values};
  chord.parameter = real == DType::Float ? 0.5 : std::min(0.5, gram_guard(out, columns, false));
  if (real == DType::Float || columns > kManyColumns) return {chord};
  Pass angle{"angle", Work::Small, values};
  angle.parameter = chord.parameter;
  return {angle, chord};
}

}  // namespace

ProgramSpec Pass::options(bool missing) const {
  return ProgramSpec()
      .define("POWER", power)
      .define("ROOTED", Size{rooted})
      .define("FUSED", Size{fused})
      .define("MISSING", Size{has_lean_variant && missing});
}

std::vector<std::string> Pass::files(const std::vector<std::string>& job) const {
  std::vector<std::string> names{"pairwise/metrics/metric"};
  if (uses_products()) names.emplace_back("pairwise/metrics/product");
  names.push_back(text("pairwise/metrics/", file));
  names.insert(names.end(), job.begin(), job.end());
  return names;
}

double Pass::parameter_for(const Panel& a, const Panel& b, bool sliced) const {
  return guards_underflow && !sliced && !a.has_tiny && !b.has_tiny ? 0 : parameter;
}

Plan plan_distances(const Method& method, const Context& context, DType out, Size columns) {
  const std::string& name = method.name;
  // The root of a power below 1/2 magnifies the rounding of float beyond the promised accuracy.
  const bool magnifies = name == "minkowski" && method.p < 0.5;
  if (magnifies && !context.device().has_double) {
    throw Error(ErrorKind::Type, text("A `p` below 0.5 needs double precision, which the device (",
                                      context.device().name, ") lacks."));
  }
  const DType real = magnifies || prefers_double(context) ? DType::Double : out;

  Plan plan{real, kManyColumns, {}};
  if (name == "euclidean" || name == "sqEuclidean") {
    plan.passes = power_passes(2, name == "euclidean", real, out, columns);
  } else if (name == "manhattan" || name == "minkowski") {
    plan.passes = power_passes(name == "manhattan" ? 1 : method.p, true, real, out, columns);
    if (plan.passes.front().power == 0) plan.slice = kManyPowers;
  } else if (name == "maximum") {
    plan.passes = {{"maximum", Work::Light}};
  } else if (name == "canberra") {
    plan.passes = {{"canberra", Work::Heavy}};
  } else if (name == "binary") {
    plan.passes = {{"binary", Work::Heavy, Values::Indicators}};
    plan.passes.front().has_lean_variant = true;
  } else if (name == "cosine" || name == "correlation") {
    plan.passes = angle_passes(name == "cosine" ? Values::Directions : Values::CentredDirections,
                               real, out, columns);
  } else {
    throw Error(ErrorKind::Internal, "Unknown distance method.");
  }
  return plan;
}

Plan plan_neighbours(const Method& method, const Context& context, DType out, Size columns) {
  Plan plan = plan_distances(method, context, out, columns);
  Pass direct = plan.passes.back();
  if (plan.real == DType::Double && direct.power == 2) {
    direct.fused = false;  // For the bits of stats::dist, and so its order among near ties.
    plan.passes = {direct};
    if (columns >= kFewestEstimated && columns <= kManyColumns) {
      plan.passes = {{"gram", Work::Small, Values::Centred, 2, direct.rooted}, direct};
    }
  }
  Pass& first = plan.passes.front();
  if (first.uses_products()) first.parameter = product_rounding(columns);
  return plan;
}

}  // namespace clstats
