#include "pairwise/lazy_snapshot.h"

#include <cstring>
#include <map>

#include "elementwise/map.h"
#include "matrix/snapshot.h"
#include "matrix/sparse.h"
#include "pairwise/lazy.h"

namespace clstats {
namespace {

enum NodeKind : Size {
  kStoredNode = 0,
  kDistancesNode = 1,
  kStepNode = 2,
  kFunctionNode = 3,
  kSparseNode = 4
};
constexpr Size kWordBytes = 8;

class RecipeWriter {
 public:
  explicit RecipeWriter(char* into) : into_(into) {}

  Size bytes() const { return bytes_; }

  // Returns the node's number.
  Size add(const Matrix& x) {
    const Deferred* how = x.storage().deferred.get();
    if (const auto known = numbers_.find(how); known != numbers_.end()) return known->second;
    if (how == nullptr) return add_stored(x);
    const std::shared_ptr<const Step> step = Step::of(x);
    std::vector<Size> inputs;
    if (step) {
      for (const StepOperand& operand : step->operands()) {
        inputs.push_back(add(operand.matrix.value_or(scalar_matrix(operand.scalar, x.context()))));
      }
      begin_node(kStepNode, x, name_of(step->function()));
      put(static_cast<Size>(step->work_type()));
    } else if (const Sparse* sparse = Sparse::of(x)) {
      for (const Matrix& input : how->inputs()) inputs.push_back(add(input));
      begin_node(kSparseNode, x, sparse->is_by_columns() ? "columns" : "rows");
      put(static_cast<Size>(x.type()));
    } else {
      for (const Matrix& input : how->inputs()) inputs.push_back(add(input));
      const auto& distances = dynamic_cast<const LazyDistances&>(*how);
      begin_distances(x, distances.metric());
      put(distances.power());
      put(Size{distances.is_transposed()});
    }
    put(static_cast<Size>(inputs.size()));
    for (const Size input : inputs) put(input);
    return numbers_[how] = nodes_++;
  }

 private:
  // Null in a dry run.
  char* reserve(Size length) {
    char* at = into_ == nullptr ? nullptr : into_ + bytes_;
    bytes_ += round_up(length, kWordBytes);
    if (at != nullptr) std::memset(at + length, 0, round_up(length, kWordBytes) - length);
    return at;
  }

  template <typename Word>
  void put(Word value) {
    static_assert(sizeof value == kWordBytes);
    if (char* at = reserve(kWordBytes)) std::memcpy(at, &value, sizeof value);
  }

  char* begin_node(NodeKind kind, const Matrix& x, Size length) {
    for (const Size word : {Size{kind}, x.rows(), x.cols(), length}) put(word);
    return reserve(length);
  }

  void begin_node(NodeKind kind, const Matrix& x, std::string_view name) {
    if (char* at = begin_node(kind, x, static_cast<Size>(name.size()))) name.copy(at, name.size());
  }

  void begin_distances(const Matrix& x, const Metric& metric) {
    if (!metric.formula) return begin_node(kDistancesNode, x, metric.name);
    begin_node(kFunctionNode, x, metric.formula->listing());
    put(Size{metric.formula->drops_missing()});
    put(static_cast<Size>(metric.formula->captured().size()));
    for (const double value : metric.formula->captured()) put(value);
  }

  Size add_stored(const Matrix& x) {
    const Matrix once = without_repeats(x);
    if (char* at = begin_node(kStoredNode, x, snapshot_bytes(once))) write_snapshot(once, at);
    return nodes_++;
  }

  char* into_;
  Size bytes_ = 0, nodes_ = 0;
  std::map<const Deferred*, Size> numbers_;
};

class RecipeReader {
 public:
  RecipeReader(std::string_view recipe, Context& context) : rest_(recipe), context_(context) {}

  Matrix read() {
    do {
      nodes_.push_back(read_node());
    } while (!rest_.empty());
    return nodes_.back();
  }

 private:
  std::string_view take(Size length) {
    if (length < 0 || length > static_cast<Size>(rest_.size())) refuse_damaged();
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(std::min<std::size_t>(rest_.size(), round_up(length, kWordBytes)));
    return taken;
  }

  template <typename Word = Size>
  Word get() {
    Word value{};
    std::memcpy(&value, take(kWordBytes).data(), sizeof value);
    return value;
  }

  std::vector<Matrix> read_inputs() {
    std::vector<Matrix> inputs;
    for (Size left = get(); left > 0; --left) inputs.push_back(nodes_.at(get()));
    if (inputs.empty()) refuse_damaged();
    return inputs;
  }

  Metric read_function(const std::string& listing) {
    const bool drops_missing = get() != 0;
    std::vector<double> captured;
    for (Size left = get(); left > 0; --left) captured.push_back(get<double>());
    return function_metric({listing, std::move(captured), drops_missing});
  }

  Matrix read_sparse(bool by_columns, Size rows, Size cols) {
    const DType type = kTypes.at(get());
    const std::vector<Matrix> parts = read_inputs();
    const Compressed lines{parts.at(0), parts.at(1), parts.at(2), by_columns ? rows : cols};
    if (!is_sound(lines)) refuse_damaged();
    return Sparse(lines, by_columns).result(type);
  }

  Matrix read_node() {
    const Size kind = get(), rows = get(), cols = get();
    const std::string_view contents = take(get());
    if (kind == kStoredNode) {
      const Matrix once = read_snapshot(contents, context_);
      return once.rows() == rows && once.cols() == cols ? once : once.broadcast(rows, cols);
    }
    const std::string name(contents);
    if (kind == kStepNode) {
      const DType work = kTypes.at(get());
      return deferred_map(name, read_inputs(), work, rows, cols);
    }
    if (kind == kSparseNode) return read_sparse(name == "columns", rows, cols);
    const Metric metric = kind == kFunctionNode ? read_function(name) : find_metric(name);
    const auto p = get<double>();
    const bool transposed = get() != 0;
    const std::vector<Matrix> data = read_inputs();
    return LazyDistances(data.front(), data.size() > 1 ? std::optional(data.back()) : std::nullopt,
                         metric, p, transposed)
        .result();
  }

  std::string_view rest_;
  Context& context_;
  std::vector<Matrix> nodes_;
};

}  // namespace

Size write_recipe(const Matrix& x, char* into) {
  RecipeWriter writer(into);
  writer.add(x);
  return writer.bytes();
}

Matrix read_recipe(std::string_view recipe, Context& context) {
  return RecipeReader(recipe, context).read();
}

}  // namespace clstats
