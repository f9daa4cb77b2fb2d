#include "elementwise/map.h"

#include <algorithm>
#include <map>

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/select.h"
#include "runtime/error.h"

namespace clstats {
namespace {

enum class ResultKind {
  Logical,     // TRUE, FALSE or NA.
  Operand,     // One of its operands, in their type.
  Number,      // One of its operands, with logicals as integers.
  Arithmetic,  // A new number; for integers, one that may overflow.
  Real,        // A real number.
  Math         // A real number, with a warning for a new NaN.
};

struct Function {
  std::string identifier;
  ResultKind result;
};

std::map<std::string, Function> list_functions() {
  std::map<std::string, Function> all;
  // A name that is no identifier is followed by one.
  const auto add = [&all](ResultKind result, const char* names) {
    std::istringstream words(names);
    for (std::string word; words >> word;) {
      const std::size_t colon = word.find(':');
      all[word.substr(0, colon)] = {"op_" + word.substr(colon + 1), result};
    }
  };
  add(ResultKind::Logical,
      "==:equal !=:unequal <:less >:greater <=:at_most >=:at_least &:both |:either !:negation "
      "truth is.na:is_na is.nan:is_nan is.finite:is_finite is.infinite:is_infinite");
  add(ResultKind::Operand, "ifelse replace");
  add(ResultKind::Number, "same pmax pmin");
  add(ResultKind::Arithmetic, "+:add -:subtract *:multiply %%:remainder %/%:quotient negate abs");
  add(ResultKind::Real,
      "/:divide ^:power sign floor ceiling trunc round signif exp expm1 atan cosh sinh "
      "tanh asinh lgamma trigamma");
  add(ResultKind::Math,
      "sqrt log log1p log2 log10 log_base cos sin tan cospi sinpi tanpi acos asin acosh atanh "
      "gamma digamma");
  return all;
}

class Map {
 public:
  Map(const std::string& name, const std::vector<Matrix>& operands, DType type);

  DType result_type() const {
    return function_.result == ResultKind::Logical ? DType::Logical : work_;
  }
  void run(const Matrix& out);

 private:
  Matrix recycled(const Matrix& x, const Matrix& out) const;
  Matrix staged(const Matrix& x, Range rows, Range cols) const;
  void launch(const std::vector<Matrix>& operands, const Matrix& out,
              const Buffer& warning_flag) const;
  const char* warning() const;

  // A GPU needs several loads in flight. A CPU's compiler vectorises best over plain work-items.
  Size items_per_work_item() const { return context_.device().kind == "cpu" ? 1 : 4; }

  const Function& function_;
  std::vector<Matrix> operands_;
  Context& context_;
  DType work_;
};

const Function& find_function(const std::string& name) {
  static const std::map<std::string, Function> all = list_functions();
  const auto found = all.find(name);
  if (found == all.end()) throw Error(ErrorKind::Internal, "Unknown element-wise function.");
  return found->second;
}

// A single value in host memory is passed to the kernel as it is.
bool is_host_scalar(const Matrix& x) {
  return !x.on_device() && x.is_regular() && (x.rows() == 1 || x.window().inner == 0) &&
         (x.cols() == 1 || x.leading_dim() == 0);
}

Map::Map(const std::string& name, const std::vector<Matrix>& operands, DType type)
    : function_(find_function(name)),
      operands_(operands),
      context_(operands.front().context()),
      work_(function_.result >= ResultKind::Real      ? context_.real_for(type)
            : function_.result == ResultKind::Operand ? type
                                                      : promote(type, DType::Integer)) {
  for (const Matrix& operand : operands) context_.require_same(operand.context());
}

const char* Map::warning() const {
  if (function_.result == ResultKind::Math) return "NaNs produced";
  const bool overflows = function_.result == ResultKind::Arithmetic && work_ == DType::Integer;
  return overflows ? "NAs produced by integer overflow" : nullptr;
}

// x recycled to the shape of `out`, and safe from the writes to it.
Matrix Map::recycled(const Matrix& x, const Matrix& out) const {
  if (x.shares_storage(out) && !x.is_same_view(out)) return recycled(copy_as(x, x.kind()), out);
  if (x.rows() == out.rows() && x.cols() == out.cols()) return x;
  if (x.size() == out.size()) return contiguous(x).reshaped(out.rows(), out.cols());
  if (x.size() == 1 || x.size() == out.rows()) {
    return contiguous(x).flattened().broadcast(out.rows(), out.cols());
  }
  return recycle(x, x.kind(), out.rows(), out.cols());
}

// What is repeated travels once.
Matrix Map::staged(const Matrix& x, Range rows, Range cols) const {
  Matrix block = x.block(rows, cols);
  if (is_host_scalar(block) || (block.on_device() && block.is_regular() && x.type() <= work_)) {
    return block;
  }
  const bool one_row = block.is_regular() && block.window().inner == 0;
  const bool one_col = block.is_regular() && block.leading_dim() == 0;
  const Matrix once = block.block({0, one_row ? 1 : rows.size()}, {0, one_col ? 1 : cols.size()});
  return copy_as(once, {&context_, Place::Device, std::min(x.type(), work_)})
      .broadcast(rows.size(), cols.size());
}

void Map::launch(const std::vector<Matrix>& operands, const Matrix& out,
                 const Buffer& warning_flag) const {
  const auto lies_flat = [](const Matrix& x) {
    return x.cols() == 1 || x.leading_dim() == x.rows() * x.window().inner;
  };
  const bool flat = lies_flat(out) && std::all_of(operands.begin(), operands.end(), [&](auto& x) {
                      return !x.on_device() || lies_flat(x);
                    });
  ProgramSpec spec;
  spec.add("elementwise/functions/basic");
  if (function_.result >= ResultKind::Real) spec.add("elementwise/functions/math");
  spec.add("elementwise/map")
      .define_word("FUNCTION", function_.identifier.c_str())
      .define("WORK", work_)
      .define("OUT", out.type())
      .define("KEEPS_NAN",
              Size{function_.result >= ResultKind::Arithmetic && work_ >= DType::Float})
      .define("FLAT", Size{flat})
      .define("ITEMS", items_per_work_item());
  const std::array<const char*, 3> names{"X", "Y", "Z"};
  for (std::size_t k = 0; k < names.size(); ++k) {
    spec.define(names[k],
                k < operands.size() && operands[k].on_device() ? operands[k].type() : work_);
  }

  const FittedProgram program = context_.fit_groups(256, spec);
  Kernel& kernel = program.kernel("map");
  kernel.bind(out.buffer(), out.offset(), out.leading_dim(), out.rows(), warning_flag);
  for (std::size_t k = 0; k < names.size(); ++k) {
    Element value{work_};
    if (k < operands.size() && operands[k].on_device()) {
      const Window& window = operands[k].window();
      kernel.bind_more(operands[k].buffer(), window.offset, window.inner, window.outer, value);
      continue;
    }
    if (k < operands.size() &&
        !convert(operands[k].type(), operands[k].element(operands[k].offset()), work_,
                 value.bytes.data(), 1)) {
      warn_out_of_range(work_);
    }
    kernel.bind_more(Buffer(), Size{0}, Size{0}, Size{0}, value);
  }
  kernel.launch_over(out.size(), program.group, items_per_work_item());
}

void Map::run(const Matrix& out) {
  if (out.size() == 0) return;
  Size bytes = is_resident(out) ? 0 : size_of(out.type());
  for (Matrix& x : operands_) {
    x = recycled(x, out);
    const bool in_place = x.on_device() && x.is_regular() && x.type() <= work_;
    if (!in_place && !is_host_scalar(x)) bytes += size_of(x.type());
  }

  std::vector<cl_uint> warned(warning() == nullptr ? 0 : 1);
  const Buffer warning_flag = context_.upload(warned);
  for_each_block(out.rows(), out.cols(), block_shape(context_, out.rows(), out.cols(), bytes),
                 [&](Range rows, Range cols) {
                   std::vector<Matrix> blocks;
                   blocks.reserve(operands_.size());
                   for (const Matrix& x : operands_) blocks.push_back(staged(x, rows, cols));
                   write_block(out, rows, cols, false,
                               [&](const Matrix& block) { launch(blocks, block, warning_flag); });
                 });
  if (warned.empty()) return;
  context_.read(warning_flag, warned.data(), sizeof(cl_uint));
  if (warned.front() != 0) client().warn(warning());
}

}  // namespace

Matrix map(const std::string& name, const std::vector<Matrix>& operands, DType type, Size rows,
           Size cols) {
  Map mapping(name, operands, type);
  const bool on_device =
      std::any_of(operands.begin(), operands.end(), [](const Matrix& x) { return x.on_device(); });
  Matrix out = Matrix::allocate(
      {&operands.front().context(), on_device ? Place::Device : Place::Host, mapping.result_type()},
      rows, cols);
  mapping.run(out);
  return out;
}

void map_into(const std::string& name, const std::vector<Matrix>& operands, DType type,
              const Matrix& out) {
  Map mapping(name, operands, promote(type, out.type()));
  out.context().require_same(operands.front().context());
  write_widening(out, mapping.result_type(), [&] { mapping.run(out); });
}

}  // namespace clstats
