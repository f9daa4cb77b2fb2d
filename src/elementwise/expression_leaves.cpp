// Brings an expression's leaves to the device, and binds them.
#include <algorithm>
#include <cstring>

#include "elementwise/expression.h"
#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr Size kMostSentWhole = 16 * kMiB;  // Bytes of a recycled vector.

bool is_flat(const LeafArguments& leaf, Size rows, Size cols) {
  return cols == 1 || leaf.col_stride == rows * leaf.row_stride;
}

bool is_readable(const Matrix& x, DType type) {
  return x.on_device() && !is_deferred(x) && x.is_regular() && x.type() == type;
}

// What is repeated travels once.
Matrix sent(const Matrix& x, DType type) {
  if (is_readable(x, type)) return x;
  return copy_as(without_repeats(x), {&x.context(), Place::Device, type})
      .broadcast(x.rows(), x.cols());
}

}  // namespace

bool StagedLeaves::lie_flat(Size rows, Size cols) const {
  return std::all_of(arguments.leaves, arguments.leaves + blocks.size(),
                     [&](const LeafArguments& leaf) { return is_flat(leaf, rows, cols); });
}

void StagedLeaves::transpose() {
  for (LeafArguments& leaf : arguments.leaves) std::swap(leaf.row_stride, leaf.col_stride);
}

Size Expression::staged_bytes() const {
  Size bytes = 0;
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    // A lazy block is computed from others.
    if (!is_readable(leaves_[k], leaf_types_[k]))
      bytes += is_lazy(leaves_[k]) ? 3 * size_of(DType::Double) : size_of(leaves_[k].type());
  }
  return bytes;
}

bool Expression::prepare_runs() {
  const Size most = std::min(kMostSentWhole, context_->pool().room(0) / (4 * Size{kMaxLeaves}));
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    Matrix& leaf = leaves_[k];
    if (is_readable(leaf, leaf_types_[k]) || leaf.is_contiguous()) continue;
    if (without_repeats(leaf).size() * size_of(leaf.type()) > most) return false;
    leaf = sent(leaf, leaf_types_[k]);
  }
  return true;
}

bool Expression::lies_flat() const {
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    const Window& window = leaves_[k].window();
    if (!is_table_[k] &&
        !is_flat({0, window.inner, window.outer}, leaves_[k].rows(), leaves_[k].cols()))
      return false;
  }
  return true;
}

void Expression::store_lazy_leaves() {
  for (Matrix& leaf : leaves_) {
    if (is_lazy(leaf)) leaf = settle(share_lazy(leaf));
  }
}

Expression Expression::packed() const {
  Expression columns = *this;
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    const Matrix& leaf = leaves_[k];
    if (is_table_[k]) continue;
    const Size count = leaf.rows() * (leaf.rows() - 1) / 2;
    columns.leaves_[k] =
        leaf.is_triangle() ? leaf.packed() : without_repeats(leaf).broadcast(count, 1);
  }
  return columns;
}

Expression Expression::on_diagonal() const {
  Expression single = *this;
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    if (is_table_[k]) continue;
    single.leaves_[k] =
        leaves_[k].is_triangle() ? diagonal_value(leaves_[k]) : without_repeats(leaves_[k]);
  }
  return single;
}

Matrix Expression::staged_leaf(std::size_t leaf, const Selection& selection) const {
  const Matrix& x = leaves_[leaf];
  if (is_table_[leaf]) return x;
  if (is_lazy(x)) return x.storage().deferred->select(x, selection);
  const bool is_block = selection.rows.list.empty() && selection.cols.list.empty();
  return sent(is_block ? x.block(selection.rows.range, selection.cols.range)
                       : gather(x, selection, x.type()),
              leaf_types_[leaf]);
}

StagedLeaves Expression::with_arguments(std::vector<Matrix> blocks) const {
  StagedLeaves staged{std::move(blocks), {}};
  for (std::size_t k = 0; k < staged.blocks.size(); ++k) {
    const Window& window = staged.blocks[k].window();
    if (!is_table_[k]) staged.arguments.leaves[k] = {window.offset, window.inner, window.outer};
  }
  for (std::size_t k = 0; k < scalars_.size(); ++k) {
    cl_uint low = 0;
    std::memcpy(&low, scalars_[k].bytes.data(), sizeof low);
    Size& bits = staged.arguments.scalars[k] = low;
    if (scalars_[k].type == DType::Double)
      std::memcpy(&bits, scalars_[k].bytes.data(), sizeof bits);
  }
  staged.arguments.ticket = ticket_;
  return staged;
}

StagedLeaves Expression::stage(const Selection& selection) const {
  std::vector<Matrix> blocks;
  blocks.reserve(leaves_.size());
  for (std::size_t k = 0; k < leaves_.size(); ++k) blocks.push_back(staged_leaf(k, selection));
  return with_arguments(std::move(blocks));
}

StagedLeaves Expression::stage_run(Range positions) const {
  std::vector<Matrix> blocks = leaves_;
  std::vector<std::size_t> cut;
  for (std::size_t k = 0; k < leaves_.size(); ++k) {
    if (is_readable(leaves_[k], leaf_types_[k])) continue;
    blocks[k] = sent(leaves_[k].flattened().block(positions, {0, 1}), leaf_types_[k]);
    cut.push_back(k);
  }
  StagedLeaves staged = with_arguments(std::move(blocks));
  for (const std::size_t k : cut)
    staged.arguments.leaves[k] = {-positions.begin, 1, leaves_[k].rows()};
  if (lies_flat()) {
    for (LeafArguments& leaf : staged.arguments.leaves)
      leaf.offset += positions.begin * leaf.row_stride;
  }
  return staged;
}

Kernel& Expression::bind(Kernel& kernel, const StagedLeaves& staged, bool interpreted) const {
  kernel.bind_more(by_value(staged.arguments), may_warn_ ? context_->flags() : Buffer());
  for (std::size_t k = 0; k < (interpreted ? std::size_t{kMaxLeaves} : leaves_.size()); ++k) {
    kernel.bind_more(k < staged.blocks.size() ? staged.blocks[k].buffer() : Buffer());
  }
  return kernel;
}

}  // namespace clstats
