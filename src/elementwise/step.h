// A step: one call of an element-wise function, checked at once and run later. Steps whose operands
// are steps make the graph that expression.h fuses.
#pragma once

#include <optional>

#include "elementwise/functions.h"
#include "matrix/deferred.h"

namespace clstats {

struct StepOperand {
  std::optional<Matrix> matrix;  // Of the step's shape, unless it is a table.
  Element scalar;                // Without a matrix. It has the step's working type.
};

class Step final : public Deferred {
 public:
  // The operands are recycled to this shape and converted to `type`, or to the wider one that the
  // function needs.
  Step(const std::string& name, const std::vector<Matrix>& operands, DType type, Size rows,
       Size cols);

  // The step behind the whole of a deferred matrix, or null.
  static std::shared_ptr<const Step> of(const Matrix& x);

  // A new deferred matrix. It is settled at once if its warning or its operands cannot wait.
  Matrix result() &&;

  // Has the expressions that use x read it as a leaf. It is settled, or if it is lazy, computed by
  // a kernel of its own.
  static void cut_at(const Matrix& x);
  bool fuses() const { return fuses_; }

  // Makes it safe to write the result over `out`, which may be an operand.
  void keep_apart_from(const Matrix& out);

  const Function& function() const { return *function_; }
  const std::vector<StepOperand>& operands() const { return operands_; }
  DType work_type() const { return work_; }
  Kind kind() const { return kind_; }
  Size rows() const { return rows_; }
  Size cols() const { return cols_; }
  bool may_warn() const { return may_warn_; }

  // Once so many kernels have computed it, it is stored for the next.
  Size most_evaluations() const { return is_cheap_ ? 3 : 1; }

  Matrix compute(const Matrix& x) const override;
  std::vector<Matrix> inputs() const override;
  bool is_lazy() const override { return lazy_; }
  Matrix select(const Matrix& x, const Selection& selection) const override;
  Matrix transpose(const Matrix& x) const override;

 private:
  StepOperand take(const Matrix& x);
  Matrix recycled(const Matrix& x) const;
  void find_bounds();
  void keep_within_limits();

  const Function* function_;
  std::vector<StepOperand> operands_;
  DType work_;
  Kind kind_;
  Size rows_, cols_;
  Layout layout_ = Layout::Dense;
  Bounds bounds_;
  bool lazy_, may_warn_ = false, can_wait_ = true, is_cheap_ = true;
  Size lazy_cost_ = 0;  // The steps that run for one element, in all kernels.
  mutable bool fuses_ = true;
  mutable std::weak_ptr<const Step> transposed_;
};

}  // namespace clstats
