// Code generation: an expression as OpenCL C, or as bytecode for the interpreter. Both call the
// same functions in the same way, so they give the same bits.
#include <algorithm>
#include <sstream>

#include "elementwise/expression.h"
#include "runtime/error.h"

namespace clstats {
namespace {

// basic.cl serves integers and the real type, and the other files the latter.
void add_function_files(ProgramSpec& spec, std::optional<DType> real,
                        const std::vector<const Function*>& functions) {
  spec.add("elementwise/arguments").add("elementwise/expression");
  if (real) spec.define("EXPRESSION_REAL", *real);
  if (functions.empty()) return;
  spec.add_source("#define WORK integer").add("elementwise/functions/basic");
  if (!real) return;
  spec.add_source("#undef WORK\n#define WORK EXPRESSION_REAL").add("elementwise/functions/basic");
  std::vector<std::string> added;
  for (const Function* function : functions) {
    for (const std::string& file : function->files) {
      if (std::find(added.begin(), added.end(), file) != added.end()) continue;
      added.push_back(file);
      spec.add("elementwise/functions/" + file);
    }
  }
}

// Statements that leave in `value` the function of the operands a, b and c.
std::string call_of(const Function& function, bool is_real) {
  const bool is_logical = function.result == ResultKind::Logical;
  std::string code = text("bool warn = false; ", is_real && !is_logical ? "WORK" : "int",
                          " value = ", is_real ? "op_" : "whole_", function.identifier, "(a, b, ",
                          function.takes_table ? "table" : "c", ", &warn); ");
  if (is_real && function.result >= ResultKind::Arithmetic) {
    if (function.result != ResultKind::Math) code += "if (keeps_na) ";
    code += "value = keep_nan(value, a, b, c, &warn); ";
  }
  if (function.result == (is_real ? ResultKind::Math : ResultKind::Arithmetic))
    code += is_real ? "WARN_IF(warn, 0); " : "WARN_IF(warn, 1); ";
  return code;
}

// Generated source may name double only through an option.
const char* stored_name(DType type) {
  return type == DType::Double ? "EXPRESSION_REAL" : type_name(type);
}

int opcode_of(const Function& function, bool is_real) {
  return function.opcode + (is_real ? 0 : kWhole);
}

}  // namespace

void Expression::add_source(ProgramSpec& spec) const {
  std::vector<const Function*> functions;
  functions.reserve(instructions_.size());
  for (const Instruction& step : instructions_) functions.push_back(step.function);
  add_function_files(spec, real_, functions);

  std::ostringstream code;
  code << "#define FOR_LEAVES(LEAF, TABLE)";
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    code << (is_table_[k] ? " TABLE(" : " LEAF(") << stored_name(leaf_types_[k]) << ", " << k
         << ")";
  }
  const auto needs_na = [](const Function* function) { return function->identifier == "is_nan"; };
  const bool quick_first = length() > 0 && is_interpretable() &&
                           std::none_of(functions.begin(), functions.end(), needs_na);
  code << "\n#define QUICK_FIRST " << quick_first << "\n#define EXPRESSION_TYPE "
       << stored_name(type_) << "\nBEGIN_EXPRESSION\n";
  for (std::size_t k = 0; k < instructions_.size(); ++k) {
    const Instruction& step = instructions_[k];
    const bool is_real = step.work >= DType::Float;
    const char* work = is_real ? "WORK" : "integer";
    code << stored_name(step.function->result_type(step.work)) << " r" << k << "; { ";
    for (std::size_t at = 0; at < step.operands.size(); ++at) {
      const Register& from = step.operands[at];
      const bool is_table = from.bank == Bank::Leaf && is_table_[from.index];
      if (is_table) code << "__global const WORK* table = in.x" << from.index << "; ";
      code << "const " << work << " "
           << "abc"[at] << " = ";
      if (from.bank == Bank::Zero || is_table) {
        code << "0; ";
      } else if (from.bank == Bank::Scalar) {
        code << "FROM_BITS(" << work << ", expression->scalars[" << from.index << "]); ";
      } else {
        code << "WIDEN(" << (from.type < DType::Float ? "integer" : stored_name(from.type)) << ", "
             << work << ", " << (from.bank == Bank::Leaf ? "in.x" : "r") << from.index << "); ";
      }
    }
    code << call_of(*step.function, is_real) << "r" << k << " = value; }\n";
  }
  code << "return " << (length() == 0 ? "in.x0" : text("r", length() - 1)) << ";\nEND_EXPRESSION";
  spec.add_source(code.str());
}

void Expression::add_interpreter(ProgramSpec& spec) const {
  add_function_files(spec, interpreter_type(), interpreted_functions());
  std::ostringstream real, whole;
  for (const Function* function : interpreted_functions()) {
    const auto write_case = [function](std::ostringstream& code, bool is_real) {
      const bool gives_real = is_real && function->result != ResultKind::Logical;
      code << " \\\n  case " << opcode_of(*function, is_real) << ": { "
           << call_of(*function, is_real) << "return TO_BITS(" << (gives_real ? "WORK" : "integer")
           << ", value); }";
    };
    write_case(real, true);
    if (function->result < ResultKind::Real) write_case(whole, false);
  }
  spec.add_source(text("#define REAL_CASES", real.str(), "\n#define WHOLE_CASES", whole.str()))
      .add("elementwise/interpreter");
}

Bytecode Expression::bytecode() const {
  Bytecode code{};
  code.steps = static_cast<int>(length());
  code.leaves = static_cast<int>(leaves_.size());
  code.scalars = static_cast<int>(scalars_.size());
  code.out_rank = static_cast<int>(type_);
  code.result = length() == 0 ? 0 : kFirstResult + code.steps - 1;
  std::transform(leaf_types_.begin(), leaf_types_.end(), code.leaf_ranks,
                 [](DType type) { return static_cast<int>(type); });
  for (std::size_t k = 0; k < instructions_.size(); ++k) {
    const Instruction& step = instructions_[k];
    const bool is_real = step.work >= DType::Float;
    code.instructions[k] = opcode_of(*step.function, is_real);
    for (std::size_t at = 0; at < step.operands.size(); ++at) {
      const Register& from = step.operands[at];
      const std::array<int, 4> first{kZero, 0, kFirstScalar, kFirstResult};
      const bool widens = is_real && from.bank != Bank::Zero && from.type < DType::Float;
      const unsigned byte =
          first[static_cast<std::size_t>(from.bank)] + from.index + (widens ? kWhole : 0);
      code.instructions[k] |= byte << (8 * at + 8);
    }
  }
  return code;
}

}  // namespace clstats
