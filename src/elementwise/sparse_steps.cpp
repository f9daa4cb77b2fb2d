#include "elementwise/sparse_steps.h"

#include <algorithm>

#include "elementwise/map.h"
#include "matrix/sparse.h"

namespace clstats {
namespace {

Matrix operand_rows(const StepOperand& operand, const Index& rows, Context& context) {
  if (!operand.matrix) return scalar_matrix(operand.scalar, context);
  const Matrix& x = *operand.matrix;
  if (is_lazy(x)) return sparse_rows(x, rows);
  const Matrix once = without_repeats(x);
  return gather(once, {once.rows() < x.rows() ? Index{{0, 1}, {}} : rows, {{0, once.cols()}, {}}},
                x.type())
      .broadcast(rows.size(), x.cols());
}

}  // namespace

bool is_from_sparse(const Matrix& x) {
  if (Sparse::of(x) != nullptr) return true;
  const std::shared_ptr<const Step> step = Step::of(x);
  if (!step || !step->is_lazy() || step->function().takes_table) return false;
  const std::vector<Matrix> inputs = step->inputs();
  return std::all_of(inputs.begin(), inputs.end(),
                     [](const Matrix& input) { return !is_lazy(input) || is_from_sparse(input); });
}

Matrix sparse_rows(const Matrix& x, const Index& rows) {
  if (const Sparse* sparse = Sparse::of(x)) return sparse->with_rows(rows).result(x.type());
  const std::shared_ptr<const Step> step = Step::of(x);
  std::vector<Matrix> operands;
  for (const StepOperand& operand : step->operands())
    operands.push_back(operand_rows(operand, rows, x.context()));
  return deferred_map(std::string(name_of(step->function())), operands, step->work_type(),
                      rows.size(), x.cols());
}

}  // namespace clstats
