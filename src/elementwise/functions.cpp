#include "elementwise/functions.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <sstream>

#include "runtime/error.h"

namespace clstats {
namespace {

using Functions = std::map<std::string, Function>;

constexpr double kFinite = std::numeric_limits<double>::max();

std::vector<std::string> words_of(const char* list) {
  std::istringstream stream(list);
  return {std::istream_iterator<std::string>(stream), {}};
}

// A name that is no identifier is followed by one.
void add_functions(Functions& all, ResultKind result, const char* files, const char* names) {
  for (const std::string& word : words_of(names)) {
    const std::size_t colon = word.find(':');
    all[word.substr(0, colon)] = {word.substr(colon + 1), result, words_of(files)};
  }
}

Bounds hull(Bounds a, Bounds b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Bounds magnitude(Bounds a) { return {std::max({0.0, a.low, -a.high}), std::max(-a.low, a.high)}; }

// Zero times infinity is NaN, which bounds leave out.
Bounds product(Bounds a, Bounds b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

// Interval arithmetic, as far as it shows that roots, logarithms and sums of integers are safe.
void add_ranges(Functions& all) {
  using X = const OperandBounds&;
  const auto set = [&all](const char* names, Bounds (*range)(X)) {
    for (const std::string& name : words_of(names)) all.at(name).range = range;
  };
  set("same", [](X x) { return x[0]; });
  set("ifelse", [](X x) { return hull(x[1], x[2]); });
  set("replace", [](X x) { return hull(x[0], x[2]); });
  set("pmin", [](X x) { return hull(x[0], x[1]); });
  set("pmax", [](X x) {
    // Skipping a missing value leaves the other operand.
    const double low = x[2].high == 0 ? std::max(x[0].low, x[1].low) : hull(x[0], x[1]).low;
    return Bounds{low, hull(x[0], x[1]).high};
  });
  set("+", [](X x) { return Bounds{x[0].low + x[1].low, x[0].high + x[1].high}; });
  set("-", [](X x) { return Bounds{x[0].low - x[1].high, x[0].high - x[1].low}; });
  set("negate", [](X x) { return Bounds{-x[0].high, -x[0].low}; });
  set("abs", [](X x) { return magnitude(x[0]); });
  set("*", [](X x) { return product(x[0], x[1]); });
  set("square", [](X x) { return product(magnitude(x[0]), magnitude(x[0])); });
  set("%% %/%", [](X x) {
    return Bounds{-magnitude(hull(x[0], x[1])).high, magnitude(hull(x[0], x[1])).high};
  });
  // A divisor of -0 would change the sign.
  set("/", [](X x) { return x[0].low >= 0 && x[1].low > 0 ? kNonNegative : Bounds{}; });
  set("^", [](X x) { return x[0].low >= 0 ? kNonNegative : Bounds{}; });
  set("exp sqrt cosh", [](X /*x*/) { return kNonNegative; });
}

void add_domains(Functions& all) {
  const auto set = [&all](const char* names, const OperandBounds& domain) {
    for (const std::string& name : words_of(names)) all.at(name).domain = domain;
  };
  set("sqrt log log2 log10", {kNonNegative});
  set("log1p", {Bounds{-1, kNonNegative.high}});
  set("acosh", {Bounds{1, kNonNegative.high}});
  set("acos asin atanh", {Bounds{-1, 1}});
  set("cos sin tan cospi sinpi", {Bounds{-kFinite, kFinite}});
}

// Parameters in these ranges neither overflow nor underflow on the way, in either real type.
constexpr Bounds kModerate{-1e18, 1e18};
constexpr Bounds kPositive{1e-18, 1e18};
constexpr Bounds kUnit{0, 1};
constexpr Bounds kNonPositive{Bounds{}.low, 0};

// A density "dNAME", probability "pNAME" or quantile "qNAME", with the variants of statistical.cl.
void add_variants(Functions& all, const std::string& files, const char* names, Bounds first,
                  Bounds second = {}) {
  for (const std::string& name : words_of(names)) {
    for (const char* tail : {"", "_upper"}) {
      if (name.front() == 'd' && *tail != '\0') continue;
      Function plain{name + tail, ResultKind::Math, words_of(files.c_str())};
      plain.domain = {Bounds{}, first, second};
      Function logged = plain;
      logged.identifier += "_log";
      if (name.front() == 'd') {
        plain.range = [](const OperandBounds& /*x*/) { return kNonNegative; };
      } else if (name.front() == 'p') {
        plain.range = [](const OperandBounds& /*x*/) { return kUnit; };
        logged.range = [](const OperandBounds& /*x*/) { return kNonPositive; };
      } else {
        plain.domain.front() = kUnit;
        logged.domain.front() = kNonPositive;
      }
      all[plain.identifier] = plain;
      all[logged.identifier] = logged;
    }
  }
}

void add_distributions(Functions& all) {
  const std::string normal = "math statistical normal";
  add_variants(all, normal, "dnorm pnorm", kModerate, kNonNegative);
  add_variants(all, normal, "qnorm dlogis plogis qlogis", kModerate, kPositive);
  add_variants(all, normal, "dexp pexp qexp", kPositive);
  const std::string gamma = normal + " special incomplete gamma_family";
  add_variants(all, gamma, "dgamma pgamma", kNonNegative, kPositive);
  add_variants(all, gamma, "dchisq pchisq dpois ppois", kNonNegative);
  const std::string beta = gamma + " beta_family";
  add_variants(all, beta, "dbeta pbeta", kModerate.within(kNonNegative),
               kModerate.within(kNonNegative));
  add_variants(all, beta, "dt pt", kPositive);
  add_variants(all, beta, "df pf pnbinom_mu", kPositive, kPositive);
  // Bounds cannot show that other sizes are whole.
  add_variants(all, beta, "dbinom pbinom", {1, 1}, kUnit);
  add_variants(all, beta, "dnbinom pnbinom", kPositive, {kPositive.low, 1});
  add_variants(all, beta, "dnbinom_mu", kPositive, kNonNegative);
}

void add_special_functions(Functions& all) {
  const auto add = [&all](const char* files, const char* names, const OperandBounds& domain) {
    add_functions(all, ResultKind::Math, files, names);
    for (const std::string& name : words_of(names)) all.at(name).domain = domain;
  };
  add("math statistical special", "beta lbeta", {kNonNegative, kNonNegative});
  add("math statistical special", "choose lchoose", {kModerate, kModerate});
  add("math statistical special", "atan2", {});
  add("math statistical bessel", "besselK besselK_scaled", {kNonNegative, kModerate});
  const char* matern = "math statistical special bessel matern";
  add(matern, "matern_value matern_table", {});
  add(matern, "matern matern_closed", {kNonNegative});
  all.at("matern_table").takes_table = all.at("matern").takes_table = true;
}

struct FunctionTable {
  Functions all;
  std::vector<const Function*> interpreted;

  FunctionTable() {
    add_functions(all, ResultKind::Logical, "",
                  "==:equal !=:unequal <:less >:greater <=:at_most >=:at_least &:both |:either "
                  "!:negation truth is.na:is_na is.nan:is_nan is.finite:is_finite "
                  "is.infinite:is_infinite");
    add_functions(all, ResultKind::Operand, "", "ifelse replace");
    add_functions(all, ResultKind::Number, "", "same pmax pmin");
    add_functions(all, ResultKind::Arithmetic, "",
                  "+:add -:subtract *:multiply %%:remainder %/%:quotient negate abs");
    add_functions(all, ResultKind::Real, "", "/:divide square");
    add_functions(all, ResultKind::Real, "math",
                  "^:power sign floor ceiling trunc round signif exp expm1 atan cosh sinh tanh "
                  "asinh lgamma trigamma");
    add_functions(all, ResultKind::Math, "math",
                  "sqrt log log1p log2 log10 log_base cos sin tan cospi sinpi tanpi acos asin "
                  "acosh atanh gamma digamma");
    add_distributions(all);
    add_special_functions(all);
    add_ranges(all);
    add_domains(all);
    for (const std::string& name :
         words_of("== != < > <= >= & | ! truth is.na is.nan is.finite is.infinite ifelse replace "
                  "same pmax pmin + - * negate abs / square ^ sign floor ceiling trunc exp sqrt "
                  "log log1p")) {
      all.at(name).opcode = static_cast<int>(interpreted.size());
      interpreted.push_back(&all.at(name));
    }
  }
};

const FunctionTable& function_table() {
  static const FunctionTable table;
  return table;
}

}  // namespace

DType Function::work_type(DType operands, const Context& context) const {
  if (result >= ResultKind::Real) return context.real_for(operands);
  return result == ResultKind::Operand ? operands : promote(operands, DType::Integer);
}

const Function& find_function(const std::string& name) {
  const auto found = function_table().all.find(name);
  if (found == function_table().all.end())
    throw Error(ErrorKind::Internal, "Unknown element-wise function.");
  return found->second;
}

const std::string& name_of(const Function& function) {
  const Functions& all = function_table().all;
  return std::find_if(all.begin(), all.end(), [&](auto& row) { return &row.second == &function; })
      ->first;
}

const std::vector<const Function*>& interpreted_functions() { return function_table().interpreted; }

}  // namespace clstats
