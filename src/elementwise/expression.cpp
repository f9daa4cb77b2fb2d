// From the graph to instructions, and whether to compile them.
#include "elementwise/expression.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace clstats {
namespace {

// Interpreting this many steps of one element takes a processor as long as a build does. A graphics
// card would bear more, but its builds are kept on disk.
constexpr double kRepayingSteps = 1e8;
constexpr std::size_t kMostRemembered = 16 * kKiB;

Size next_ticket() {
  static Size tickets = 0;
  return ++tickets;
}

}  // namespace

Fusion fusion_setting() { return static_cast<Fusion>(client().number("fusion")); }

Expression::Expression(const Step& root, std::optional<Size> evaluations)
    : context_(root.kind().context), type_(root.kind().type), ticket_(next_ticket()) {
  Visited visited;
  add_step(root, evaluations, visited);
  sign();
}

Expression::Expression(const Matrix& leaf, DType type)
    : context_(&leaf.context()), type_(type), ticket_(next_ticket()) {
  if (type_ >= DType::Float) real_ = type_;
  add_leaf(leaf, false);
  leaf_types_.front() = type;
  sign();
}

Expression Expression::fitted(const Step& root, std::optional<Size> evaluations) {
  Expression whole(root, root.is_lazy() ? std::nullopt : evaluations);
  for (; !whole.fits(); whole = Expression(root)) {
    const std::shared_ptr<Storage> waist = whole.find_waist();
    for (const Matrix& x : waist ? std::vector{Matrix(waist)} : root.inputs()) Step::cut_at(x);
  }
  return whole;
}

std::shared_ptr<Storage> Expression::find_waist() const {
  std::shared_ptr<Storage> found;
  Size earliest_used = length();
  for (Size k = length() - 1; k > 0; --k) {
    for (const Register& operand : instructions_[k].operands) {
      if (operand.bank == Bank::Result)
        earliest_used = std::min<Size>(earliest_used, operand.index);
    }
    if (earliest_used < k - 1) continue;
    found = instructions_[k - 1].result.lock();
    // The newest results are the likeliest to be used again.
    if (4 * k <= 3 * length()) break;
  }
  return found;
}

Expression::Register Expression::add_step(const Step& step, std::optional<Size> evaluations,
                                          Visited& visited) {
  Instruction instruction{&step.function(), step.work_type(), {}, {}};
  for (std::size_t k = 0; k < step.operands().size(); ++k) {
    const StepOperand& operand = step.operands()[k];
    const bool is_table = step.function().takes_table && k + 1 == step.operands().size();
    if (is_table && operand.matrix) {
      instruction.operands[2] = add_leaf(*operand.matrix, true);
      continue;
    }
    Register& source = instruction.operands[k] = add_operand(operand, evaluations, visited);
    // Only narrower leaves are widened as they are read.
    if (source.bank == Bank::Leaf && source.type > step.work_type())
      source.type = leaf_types_[source.index] = step.work_type();
  }
  if (step.work_type() >= DType::Float) {
    mixes_reals_ = mixes_reals_ || real_.value_or(step.work_type()) != step.work_type();
    real_ = step.work_type();
  }
  may_warn_ = may_warn_ || step.may_warn();
  instructions_.push_back(instruction);
  return {Bank::Result, static_cast<int>(length() - 1), step.kind().type};
}

Expression::Register Expression::add_operand(const StepOperand& operand,
                                             std::optional<Size> evaluations, Visited& visited) {
  if (!operand.matrix) {
    scalars_.push_back(operand.scalar);
    return {Bank::Scalar, static_cast<int>(scalars_.size() - 1), operand.scalar.type};
  }
  const Matrix& x = *operand.matrix;
  const std::shared_ptr<const Step> step = Step::of(x);
  if (!step || !step->fuses()) return add_leaf(x, false);
  const auto earlier = std::find_if(visited.begin(), visited.end(),
                                    [&](auto& known) { return known.first == step; });
  if (earlier != visited.end()) return earlier->second;
  if (evaluations && x.storage().evaluations >= *evaluations + step->most_evaluations())
    return add_leaf(settle(x), false);

  const Register result = add_step(*step, evaluations, visited);
  instructions_.back().result = x.shared_storage();
  visited.emplace_back(step, result);
  return result;
}

Expression::Register Expression::add_leaf(const Matrix& x, bool is_table) {
  const auto is_same = [&x](const Matrix& leaf) {
    return leaf.is_same_view(x) || (is_lazy(x) && leaf.storage().deferred == x.storage().deferred);
  };
  const auto index = std::find_if(leaves_.begin(), leaves_.end(), is_same) - leaves_.begin();
  if (index == static_cast<Size>(leaves_.size())) {
    leaves_.push_back(x);
    leaf_types_.push_back(x.type());
    is_table_.push_back(is_table);
  }
  return {Bank::Leaf, static_cast<int>(index), leaf_types_[index]};
}

void Expression::sign() {
  signature_ = {static_cast<char>(context_->number())};
  for (const DType type : leaf_types_) signature_ += type_name(type)[0];
  for (const Instruction& instruction : instructions_) {
    signature_.append(" ").append(instruction.function->identifier).append(":");
    signature_ += type_name(instruction.work)[0];
    for (const Register& operand : instruction.operands) {
      signature_ += {static_cast<char>(operand.bank), static_cast<char>(operand.index)};
    }
  }
}

bool Expression::fits() const {
  return length() <= kMaxSteps && leaves_.size() <= kMaxLeaves && scalars_.size() <= kMaxScalars &&
         !mixes_reals_;
}

bool Expression::is_interpretable() const {
  return std::all_of(instructions_.begin(), instructions_.end(),
                     [](const Instruction& step) { return step.function->opcode >= 0; });
}

bool Expression::is_smooth() const {
  static const std::set<std::string> smooth{"same",   "add", "subtract", "multiply",
                                            "negate", "abs", "square",   "exp"};
  return std::all_of(instructions_.begin(), instructions_.end(), [](const Instruction& step) {
    const std::string& name = step.function->identifier;
    return smooth.count(name) > 0 || (name == "divide" && step.operands[1].bank == Bank::Scalar);
  });
}

void Expression::settle_rare_step(const Step& root) const {
  const auto rare = std::find_if(instructions_.rbegin(), instructions_.rend(),
                                 [](const Instruction& step) { return step.function->opcode < 0; });
  if (rare == instructions_.rbegin()) {
    for (const Matrix& input : root.inputs()) settle(input);
  } else if (const std::shared_ptr<Storage> result = rare->result.lock()) {
    settle(Matrix(result));
  }
}

bool Expression::repays_build(const std::string& use, double elements) const {
  if (fusion_setting() == Fusion::Always) return true;
  static auto* interpreted = new std::unordered_map<std::string, double>;
  if (interpreted->size() > kMostRemembered) interpreted->clear();
  // Reading and writing cost about a step.
  double& steps = (*interpreted)[signature_ + use];
  steps += elements * static_cast<double>(length() + 1);
  return steps >= kRepayingSteps;
}

bool Expression::is_worth_a_build(double elements) const {
  return fusion_setting() == Fusion::Always ||
         elements * static_cast<double>(length() + 1) >= kRepayingSteps;
}

void Expression::finish() const {
  for (const Instruction& instruction : instructions_) {
    if (const std::shared_ptr<Storage> result = instruction.result.lock()) ++result->evaluations;
  }
  if (!may_warn_) return;
  std::array<Size, 2> flags{};
  context_->read(context_->flags(), flags.data(), sizeof flags);
  if (flags[0] == ticket_) client().warn("NaNs produced");
  if (flags[1] == ticket_) client().warn("NAs produced by integer overflow");
}

}  // namespace clstats
