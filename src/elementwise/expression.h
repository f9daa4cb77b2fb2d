// Kernel fusion: a graph of steps as a straight-line program over leaves (matrices that are read)
// and scalars, in which a step that is used twice appears once. expression_source.cpp writes it as
// OpenCL C or as bytecode.
#pragma once

#include "elementwise/step.h"
#include "matrix/pipeline.h"

namespace clstats {

#include "../../inst/kernels/elementwise/arguments.cl"

// The setting "fusion". Never runs each step at its call, and Always compiles every expression.
enum class Fusion : std::uint8_t { WhereItPays, Never, Always };
Fusion fusion_setting();

// Device matrices to read in the place of the leaves.
struct StagedLeaves {
  std::vector<Matrix> blocks;
  ExpressionArguments arguments;

  // Whether element (i, j) of each is element (i + j * rows, 0) too.
  bool lie_flat(Size rows, Size cols) const;
  void transpose();
};

class Expression {
 public:
  // One that fits a kernel, for which it may cut the graph. If the root's `evaluations` are
  // given, it also settles what other expressions have computed often enough.
  static Expression fitted(const Step& root, std::optional<Size> evaluations = std::nullopt);

  // A matrix that is no step, read in this type, as an expression without steps.
  Expression(const Matrix& leaf, DType type);

  // Whether it has few enough steps, leaves and scalars, and at most one real type.
  bool fits() const;
  bool is_interpretable() const;

  // Whether it has no jump, pole or edge, where the last bit of a leaf could decide the result.
  bool is_smooth() const;

  Context& context() const { return *context_; }
  DType type() const { return type_; }
  Size length() const { return static_cast<Size>(instructions_.size()); }
  const std::vector<Matrix>& leaves() const { return leaves_; }
  bool is_table(std::size_t leaf) const { return is_table_[leaf]; }

  // Settles the last step that the interpreter lacks, or if that is the root, its operands.
  void settle_rare_step(const Step& root) const;

  // Whether to compile it for this use, now that `elements` more are wanted. The interpreter's
  // extra time is added up until it matches that of a build (the ski-rental rule).
  bool repays_build(const std::string& use, double elements) const;

  // The same for one use, for a caller whose results must not depend on what ran before.
  bool is_worth_a_build(double elements) const;

  // Equal for expressions with the same source.
  const std::string& signature() const { return signature_; }

  // Defines what inst/kernels/elementwise/expression.cl lists.
  void add_source(ProgramSpec& spec) const;
  void add_interpreter(ProgramSpec& spec) const;
  DType interpreter_type() const { return real_.value_or(context_->real_for(DType::Integer)); }
  Bytecode bytecode() const;

  // Device memory for each element of a block.
  Size staged_bytes() const;

  // Sends the vectors that are recycled, and says whether each leaf then is on the device or flat.
  bool prepare_runs();
  bool lies_flat() const;

  // Replaces them by stored copies.
  void store_lazy_leaves();

  // Leaves that are triangles become columns of their stored elements, or their diagonal's value.
  Expression packed() const;
  Expression on_diagonal() const;

  StagedLeaves stage(const Selection& selection) const;
  StagedLeaves stage(Range rows, Range cols) const { return stage({{rows, {}}, {cols, {}}}); }

  // For consecutive elements in column-major order: as a column if the leaves lie flat, and
  // otherwise at their own indices.
  StagedLeaves stage_run(Range positions) const;

  // For a kernel that computes the leaves itself.
  StagedLeaves without_leaves() const { return with_arguments({}); }

  // Binds EXPRESSION_PARAMETERS with bind_more(). The interpreter has all kMaxLeaves.
  Kernel& bind(Kernel& kernel, const StagedLeaves& staged, bool interpreted = false) const;

  // After its last launch: gives the warnings, and counts the evaluation of each step.
  void finish() const;

 private:
  enum class Bank : std::uint8_t { Zero, Leaf, Scalar, Result };
  struct Register {
    Bank bank = Bank::Zero;
    int index = 0;
    DType type = DType::Logical;
  };
  struct Instruction {
    const Function* function;
    DType work;
    std::array<Register, 3> operands;
    std::weak_ptr<Storage> result;  // Empty for the root.
  };
  using Visited = std::vector<std::pair<std::shared_ptr<const Step>, Register>>;

  explicit Expression(const Step& root, std::optional<Size> evaluations = std::nullopt);
  Register add_step(const Step& step, std::optional<Size> evaluations, Visited& visited);
  Register add_operand(const StepOperand& operand, std::optional<Size> evaluations,
                       Visited& visited);
  Register add_leaf(const Matrix& x, bool is_table);
  void sign();

  // A late result through which alone the later steps depend on the earlier, or null.
  std::shared_ptr<Storage> find_waist() const;

  Matrix staged_leaf(std::size_t leaf, const Selection& selection) const;
  StagedLeaves with_arguments(std::vector<Matrix> blocks) const;

  Context* context_;
  DType type_;
  std::optional<DType> real_;
  bool mixes_reals_ = false, may_warn_ = false;
  std::vector<Instruction> instructions_;
  std::vector<Matrix> leaves_;
  std::vector<DType> leaf_types_;  // As they are staged.
  std::vector<bool> is_table_;
  std::vector<Element> scalars_;
  std::string signature_;
  Size ticket_;
};

}  // namespace clstats
