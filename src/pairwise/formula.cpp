#include "pairwise/formula.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "runtime/error.h"

namespace clstats {
namespace {

constexpr std::size_t kMostLightAccumulators = 2;
constexpr std::size_t kMostLightSteps = 8;
constexpr Size kMostLeading = 31;

// Whether it is a routine, rather than a few instructions.
bool is_long(const Function& function) {
  return function.opcode < 0 || (!function.files.empty() && function.identifier != "sqrt");
}

// A listing may come from a saved file.
void require_well_formed(bool holds) {
  if (!holds) throw Error(ErrorKind::Internal, "The listing of a distance function is damaged.");
}

}  // namespace

Formula::Formula(std::string listing, std::vector<double> captured, bool drops_missing)
    : listing_(std::move(listing)), captured_(std::move(captured)), drops_missing_(drops_missing) {
  std::istringstream words(listing_);
  for (Node node; words >> node.name;) {
    for (int& operand : node.operands) words >> operand;
    require_well_formed(!words.fail());
    append(node);
  }
  require_well_formed(!nodes_.empty() && nodes_.back().per_pair);
}

void Formula::append(Node node) {
  const auto earlier = [&](int step) -> const Node& {
    require_well_formed(step >= 0 && step < static_cast<int>(nodes_.size()));
    return nodes_[step];
  };
  const int first = node.operands[0];
  if (node.name == "a" || node.name == "b") {
    node.role = Role::Row;
    node.per_column = true;
  } else if (node.name == "leading") {
    node.role = Role::Leading;
    node.per_column = true;
    require_well_formed(first == leading_ && leading_ < kMostLeading && !drops_missing_);
    leading_of_b_ |= Size{node.operands[1] == 1} << leading_++;
  } else if (node.name == "scalar" || node.name == "vector") {
    node.per_column = node.name == "vector";
    node.role = node.per_column ? Role::Vector : Role::Scalar;
    require_well_formed(first == (node.per_column ? vectors_ : scalars_)++);
  } else if (node.name == "sum" || node.name == "max" || node.name == "min") {
    node.role = Role::Reduction;
    node.per_pair = true;
    require_well_formed(earlier(first).per_column);
  } else if (node.name == "count") {
    node.role = Role::Count;
    node.per_pair = true;
  } else {
    require_well_formed(!find_function(node.name).takes_table);
    for (const int operand : node.operands) {
      if (operand == -1) continue;
      node.per_column |= earlier(operand).per_column;
      node.per_pair |= earlier(operand).per_pair;
    }
    require_well_formed(!(node.per_column && node.per_pair));
  }
  nodes_.push_back(std::move(node));
}

bool Formula::fits(Size all_columns) const {
  const Size columns = all_columns - leading_;
  return static_cast<Size>(captured_.size()) == scalars_ + vectors_ * columns &&
         (columns > 0 || vectors_ == 0);
}

Formula Formula::exchanged() const {
  std::ostringstream listing;
  for (Node node : nodes_) {
    if (node.role == Role::Leading) node.operands[1] = int{node.operands[1] != 1};
    listing << (node.role != Role::Row ? node.name : node.name == "a" ? "b" : "a") << " ";
    for (const int operand : node.operands) listing << operand << " ";
  }
  return {listing.str(), captured_, drops_missing_};
}

bool Formula::is_sum_of_both(const Node& node) const {
  if (node.name != "sum") return false;
  const Node& term = nodes_[node.operands[0]];
  const auto name = [&](int at) {
    return term.operands[at] < 0 ? std::string() : nodes_[term.operands[at]].name;
  };
  return term.name == "+" &&
         ((name(0) == "a" && name(1) == "b") || (name(0) == "b" && name(1) == "a"));
}

bool Formula::has_lean_variant() const {
  return leading_ == 0 && (drops_missing_ || accumulated(true).size() < accumulated(false).size());
}

// The steps that these need, in order. What a reduction has summed is not among them.
std::vector<int> Formula::needed_for(const std::vector<int>& results) const {
  std::set<int> needed(results.begin(), results.end());
  for (int step = static_cast<int>(nodes_.size()) - 1; step >= 0; --step) {
    if (needed.count(step) == 0 || nodes_[step].role != Role::Call) continue;
    needed.insert(nodes_[step].operands.begin(), nodes_[step].operands.end());
  }
  needed.erase(-1);
  return {needed.begin(), needed.end()};
}

// The steps that need a place in State.
std::vector<int> Formula::accumulated(bool lean) const {
  std::vector<int> steps;
  for (const int step : needed_for({static_cast<int>(nodes_.size()) - 1})) {
    const Node& node = nodes_[step];
    if (node.role == Role::Count ? !lean
                                 : node.role == Role::Reduction && !(lean && is_sum_of_both(node)))
      steps.push_back(step);
  }
  return steps;
}

// What each of those takes from a column, or -1 for a count.
std::vector<int> Formula::terms(bool lean) const {
  std::vector<int> steps = accumulated(lean);
  for (int& step : steps) step = nodes_[step].role == Role::Count ? -1 : nodes_[step].operands[0];
  return steps;
}

bool Formula::has_call(const std::vector<int>& results, bool (*test)(const Function&)) const {
  const std::vector<int> steps = needed_for(results);
  return std::any_of(steps.begin(), steps.end(), [&](int step) {
    return nodes_[step].role == Role::Call && test(find_function(nodes_[step].name));
  });
}

bool Formula::is_light(bool lean) const {
  const auto is_slow = [](const Function& function) {
    return is_long(function) || function.identifier == "divide" || function.identifier == "sqrt";
  };
  return accumulated(lean).size() + leading_ <= kMostLightAccumulators &&
         needed_for(terms(lean)).size() <= kMostLightSteps && !has_call(terms(lean), is_slow) &&
         !has_call({static_cast<int>(nodes_.size()) - 1}, is_long);
}

// A double or two floats for each accumulator, and as much for each statistic and the column's
// number.
Size Formula::state_bytes() const {
  return (static_cast<Size>(accumulated(false).size()) + leading_ + 1) * size_of(DType::Double);
}

// Logicals become reals, so that every step has one type.
std::string Formula::value_of(int step, bool lean) const {
  const Node& node = nodes_[step];
  if (node.role == Role::Row) return node.name == "a" ? "a" : "b";
  if (node.role == Role::Leading) return text("leading[", node.operands[0], "]");
  if (node.role == Role::Scalar) return text("captured[", node.operands[0], "]");
  if (node.role == Role::Vector)
    return text("captured[", scalars_ + node.operands[0], " + ", vectors_, " * (long)column]");
  if (node.role != Role::Call) {
    const std::vector<int> steps = accumulated(lean);
    const auto place = std::find(steps.begin(), steps.end(), step);
    if (place != steps.end()) return text("reduced[", place - steps.begin(), "]");
    return node.role == Role::Count ? "columns" : "totals";
  }
  const Function& function = find_function(node.name);
  std::string call = text("op_", function.identifier, "(");
  for (const int operand : node.operands) call += operand < 0 ? "0, " : text("r", operand, ", ");
  call += "&warn)";
  return function.result == ResultKind::Logical ? text("WIDEN(logical, REAL, ", call, ")") : call;
}

std::string Formula::statements(const std::vector<int>& results, bool lean) const {
  std::string code = "  bool warn = false;\n";
  for (const int step : needed_for(results))
    code += text("  const REAL r", step, " = ", value_of(step, lean), ";\n");
  return code;
}

void Formula::add_source(ProgramSpec& spec, bool lean) const {
  spec.define("LEAN", Size{lean})
      .define("DROPS_MISSING", Size{drops_missing_ && !lean})
      .define("HAS_VECTORS", Size{vectors_ > 0})
      .define("LEADING", leading_)
      .define("LEADING_OF_B", leading_of_b_)
      .define("VECTORISES", Size{!has_call(terms(lean), is_long)})
      .add_source("#define WORK REAL")
      .add("elementwise/functions/basic");
  std::set<std::string> added;
  for (const Node& node : nodes_) {
    if (node.role != Role::Call) continue;
    for (const std::string& file : find_function(node.name).files) {
      if (added.insert(file).second) spec.add("elementwise/functions/" + file);
    }
  }

  const std::vector<int> steps = accumulated(lean), taken = terms(lean);
  const int last = static_cast<int>(nodes_.size()) - 1;
  std::ostringstream code;
  code << "#define ACCUMULATORS " << std::max<std::size_t>(1, steps.size())
       << "\n#define FOR_ACCUMULATORS(DO)";
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const Node& node = nodes_[steps[k]];
    const char* kind = node.name == "max" ? "greatest" : node.name == "min" ? "least" : "summed";
    code << " DO(" << k << ", " << kind << ", " << (node.operands[1] == 1) << ")";
  }
  code << "\nINLINE void find_terms(REAL a, REAL b, const REAL* leading, "
          "__global const REAL* restrict captured, int column, REAL* terms) {\n"
       << statements(taken, lean);
  for (std::size_t k = 0; k < taken.size(); ++k)
    code << "  terms[" << k << "] = " << (taken[k] < 0 ? "1" : text("r", taken[k])) << ";\n";
  code << "}\nINLINE REAL combine(const REAL* reduced, __global const REAL* restrict captured, "
          "REAL columns, REAL totals) {\n"
       << statements({last}, lean) << "  return r" << last << ";\n}";
  spec.add_source(code.str());
}

}  // namespace clstats
