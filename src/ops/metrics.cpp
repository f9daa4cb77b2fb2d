#include "ops/metrics.h"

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
constexpr double kLargestWholePower = 16;

// The share of |a|^2 + |b|^2 that metrics/gram.cl must leave, to keep the promised accuracy.
double gram_guard(DType out, Size columns, bool rooted) {
  const double tolerance = (out == DType::Double ? 0.9e-12 : 1e-6) * (rooted ? 2 : 1);
  return static_cast<double>(columns + 16) * 0x1p-53 / tolerance;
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

}  // namespace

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
  } else {
    throw Error(ErrorKind::Internal, "Unknown distance method.");
  }
  return plan;
}

}  // namespace clstats
