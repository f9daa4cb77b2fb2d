#include "elementwise/step.h"

#include <algorithm>
#include <cmath>

#include "elementwise/expression.h"
#include "elementwise/map.h"
#include "elementwise/transpose.h"
#include "matrix/copy.h"

namespace clstats {
namespace {

// The client may change its own vectors, so they are copied. Larger ones are used at once.
constexpr Size kMostCopiedBytes = 32 * kMiB;
// Kernels of a lazy matrix share no results, so their work could double with each one. This also
// bounds the depth of recursion.
constexpr Size kMostLazyCost = 2 * kKiB;

bool is_repeated_value(const Matrix& x) {
  return x.size() > 0 && x.is_regular() && (x.rows() == 1 || x.window().inner == 0) &&
         (x.cols() == 1 || x.leading_dim() == 0);
}

double value_of(const Element& element) {
  double value = 0;
  convert(element.type, element.bytes.data(), DType::Double, reinterpret_cast<char*>(&value), 1);
  return value;
}

Bounds bounds_of_type(DType type) {
  constexpr double most = std::numeric_limits<cl_int>::max();
  return type == DType::Logical   ? Bounds{0, 1}
         : type == DType::Integer ? Bounds{-most, most}
                                  : Bounds{};
}

Bounds bounds_of(const StepOperand& operand) {
  if (operand.matrix)
    return operand.matrix->storage().bounds.within(bounds_of_type(operand.matrix->type()));
  const double value = value_of(operand.scalar);
  return std::isnan(value) ? bounds_of_type(operand.scalar.type) : Bounds{value, value};
}

// Rounding cannot carry a result across a number that its type holds, such as these.
Bounds after_rounding(Bounds exact) {
  const auto down = [](double x) { return x >= 1 ? 1 : x >= 0 ? 0 : x >= -1 ? -1 : Bounds{}.low; };
  return {down(exact.low), -down(-exact.high)};
}

// A copy that nothing else can change, with x's shape. What is repeated is copied once.
Matrix private_copy(const Matrix& x, Kind kind) {
  if (is_lazy(x)) return share_lazy(x);
  const Matrix once = without_repeats(settle(x));
  const Matrix copy = clone(once, kind);
  return once.size() == x.size() ? copy : copy.broadcast(x.rows(), x.cols());
}

}  // namespace

Step::Step(const std::string& name, const std::vector<Matrix>& operands, DType type, Size rows,
           Size cols)
    : function_(&find_function(name)),
      work_(function_->work_type(type, operands.front().context())),
      kind_{&operands.front().context(), Place::Host, function_->result_type(work_)},
      rows_(rows),
      cols_(cols),
      lazy_(false) {
  bool any_triangle = false, all_triangles = true;
  for (const Matrix& x : operands) {
    kind_.context->require_same(x.context());
    if (x.on_device()) kind_.place = Place::Device;
    if (function_->takes_table && &x == &operands.back()) continue;
    const bool fits = x.rows() == rows && x.cols() == cols;
    const bool triangle = fits && x.is_triangle() && x.is_whole();
    lazy_ = lazy_ || (fits && clstats::is_lazy(x));
    any_triangle = any_triangle || triangle;
    all_triangles = all_triangles && (triangle || x.size() == 1);
  }
  if (work_ == DType::Double && rows > 0 && cols > 0) kind_.context->require_double();
  if (any_triangle && all_triangles) layout_ = Layout::Triangle;

  operands_.reserve(operands.size());
  for (const Matrix& x : operands) {
    if (function_->takes_table && &x == &operands.back()) {
      operands_.push_back({copy_as(settle(x), kind_.at(Place::Device).of(work_)), {work_}});
    } else {
      operands_.push_back(take(x));
    }
  }
  if (name == "^" && !operands_[1].matrix && value_of(operands_[1].scalar) == 2) {
    function_ = &find_function("square");
    operands_.pop_back();
  }
  find_bounds();
  keep_within_limits();
}

std::shared_ptr<const Step> Step::of(const Matrix& x) {
  if (!is_deferred(x) || !x.is_whole()) return nullptr;
  return std::dynamic_pointer_cast<const Step>(x.storage().deferred);
}

Matrix Step::recycled(const Matrix& x) const {
  if (x.rows() == rows_ && x.cols() == cols_) {
    const bool expands = x.is_triangle() && layout_ == Layout::Dense && !clstats::is_lazy(x);
    return expands ? settle(x) : x;
  }
  settle(x);
  if (x.size() == rows_ * cols_) return contiguous(x).reshaped(rows_, cols_);
  if (x.size() == 1 || x.size() == rows_) return contiguous(x).flattened().broadcast(rows_, cols_);
  return recycle(x, x.kind(), rows_, cols_);
}

StepOperand Step::take(const Matrix& x) {
  StepOperand operand{std::nullopt, {work_}};
  if (rows_ == 0 || cols_ == 0) return operand;
  if (!x.on_device() && !is_deferred(x) && is_repeated_value(x)) {
    if (!convert(x.type(), x.element(x.offset()), work_, operand.scalar.bytes.data(), 1))
      warn_out_of_range(work_);
    return operand;
  }
  Matrix values = recycled(x);
  // Narrowing may warn.
  const bool is_fleeting =
      (values.storage().host.visible && values.storage().objects == 0) || values.type() > work_;
  if (lazy_ || (is_fleeting && values.storage().bytes() <= kMostCopiedBytes)) {
    values = private_copy(values, values.kind().of(std::min(values.type(), work_)));
  } else if (is_fleeting || values.storage().writable_loans > 0) {
    can_wait_ = false;
  }
  operand.matrix = std::move(values);
  return operand;
}

void Step::find_bounds() {
  OperandBounds known{{{0, 0}, {0, 0}, {0, 0}}};
  std::transform(operands_.begin(), operands_.end(), known.begin(), bounds_of);
  const bool squares = function_->identifier == "multiply" && operands_[0].matrix &&
                       operands_[1].matrix &&
                       operands_[0].matrix->is_same_view(*operands_[1].matrix);
  const auto range = squares ? find_function("square").range : function_->range;
  const bool is_real = work_ >= DType::Float;
  // Only a whole quotient is no larger than its dividend.
  const bool is_known = range != nullptr && !(is_real && function_->identifier == "quotient");
  const Bounds exact = is_known ? range(known) : Bounds{};
  const Bounds of_type = bounds_of_type(kind_.type);
  bounds_ = (is_real ? after_rounding(exact) : exact).within(of_type);

  if (function_->result == ResultKind::Math) {
    may_warn_ = !std::equal(known.begin(), known.end(), function_->domain.begin(),
                            [](Bounds x, Bounds domain) { return domain.holds(x); });
  } else if (function_->result == ResultKind::Arithmetic && !is_real) {
    may_warn_ = !of_type.holds(exact);
  }
}

void Step::cut_at(const Matrix& x) {
  if (!clstats::is_lazy(x)) return static_cast<void>(settle(x));
  if (const auto step = of(x)) step->fuses_ = false;
}

void Step::keep_within_limits() {
  const Expression expression = Expression::fitted(*this);
  is_cheap_ = expression.is_interpretable();
  if (!lazy_) return;
  lazy_cost_ = expression.length();
  for (const Matrix& leaf : expression.leaves()) {
    if (const auto step = of(leaf)) lazy_cost_ += step->lazy_cost_;
  }
  if (lazy_cost_ <= kMostLazyCost) return;
  for (const Matrix& input : inputs()) settle(input);
  lazy_ = false;
}

Matrix Step::result() && {
  const bool waits = lazy_ || (can_wait_ && !may_warn_ && fusion_setting() != Fusion::Never);
  const auto step = std::make_shared<const Step>(std::move(*this));
  Matrix out = defer(step->kind_, step->rows_, step->cols_, step->layout_, step);
  out.storage().bounds = step->bounds_;
  return waits && out.size() > 0 ? out : settle(out);
}

void Step::keep_apart_from(const Matrix& out) {
  for (StepOperand& operand : operands_) {
    if (operand.matrix && operand.matrix->shares_storage(out) && !operand.matrix->is_same_view(out))
      operand.matrix = private_copy(*operand.matrix, out.kind());
  }
}

std::vector<Matrix> Step::inputs() const {
  std::vector<Matrix> all;
  for (const StepOperand& operand : operands_) {
    if (operand.matrix) all.push_back(*operand.matrix);
  }
  return all;
}

Matrix Step::compute(const Matrix& x) const {
  Matrix out = Matrix::allocate(kind_, rows_, cols_, layout_, lazy_ ? kLazyAdvice : "");
  evaluate(*this, x.storage().evaluations, out);
  return out;
}

Matrix Step::select(const Matrix& /*x*/, const Selection& selection) const {
  return evaluate(*this, selection);
}

// A step that is used twice is transposed once.
Matrix Step::transpose(const Matrix& x) const {
  if (x.is_triangle()) return share_lazy(x);
  std::shared_ptr<const Step> flipped = transposed_.lock();
  if (!flipped) {
    Step step = *this;
    std::swap(step.rows_, step.cols_);
    for (StepOperand& operand : step.operands_) {
      const bool is_table = function_->takes_table && &operand == &step.operands_.back();
      if (!operand.matrix || is_table) continue;
      const Matrix& values = *operand.matrix;
      if (values.is_regular() && without_repeats(values).size() < values.size()) {
        operand.matrix = clstats::transpose(without_repeats(values)).broadcast(cols_, rows_);
      } else {
        operand.matrix = clstats::transpose(values);
      }
    }
    transposed_ = flipped = std::make_shared<const Step>(std::move(step));
  }
  Matrix out = defer(kind_, cols_, rows_, layout_, flipped);
  out.storage().bounds = bounds_;
  return out;
}

}  // namespace clstats
