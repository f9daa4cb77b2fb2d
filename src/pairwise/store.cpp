// A pair of blocks is cut into bands that fit the result's writer, and a band into cells. Each pass
// runs on the cells that still have unserved pairs.
#include "pairwise/store.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <optional>

#include "matrix/pipeline.h"
#include "pairwise/driver.h"
#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

class Store final : public Epilogue {
 public:
  explicit Store(Matrix result) : result_(std::move(result)) {}

  bool is_lower_triangle() const override { return result_.is_triangle(); }
  Footprint footprint(BlockRows rows) const override;
  void prepare(BlockRows rows, Size spare_bytes) override;
  void visit(PairwiseDriver& blocks) override;
  void finish() { writer_->finish(); }

 private:
  void run_band(PairwiseDriver& blocks, Range rows, Range cols, ProgressShare share);

  Matrix result_;
  std::optional<ResultWriter> writer_;
};

// The smallest bands, and each cell's mark and place in the next list. Larger bands get the half
// of the memory that the blocks leave.
Footprint Store::footprint(BlockRows rows) const {
  Footprint needs;
  needs.bytes = (result_.on_device() ? 0 : 4 * rows.x * kCell * size_of(result_.type())) +
                rows.x / kCell * (rows.y / kCell) * Size{sizeof(Cell)};
  needs.states_per_row = rows.y;
  needs.share = 0.5;
  // Larger blocks are packed less often, but a band on its way to the host packs them all anew.
  needs.most_sliced_rows = (result_.on_device() ? 96 : 32) * kCell;
  return needs;
}

void Store::prepare(BlockRows rows, Size spare_bytes) {
  writer_.emplace(result_, spare_bytes * 3 / 4, std::min(rows.x, result_.rows()) * kCell);
}

void Store::visit(PairwiseDriver& blocks) {
  const Range x_block = blocks.x_block();
  const Range y_block = blocks.y_block();
  const bool diagonal = blocks.on_diagonal();
  const auto pairs_before = [&](Size col) {
    const auto width = static_cast<double>(col - y_block.begin);
    return width * (static_cast<double>(x_block.size()) - (diagonal ? width / 2 : 0));
  };
  for (Size left = y_block.begin; left < y_block.end;) {
    const Range rows{diagonal ? left : x_block.begin, x_block.end};
    Size width = std::min(writer_->capacity() / rows.size(), round_up(y_block.size(), kCell));
    // A band travels whole, so one on the diagonal is kept narrow.
    if (diagonal && !result_.on_device()) width = std::min(width, rows.size() / 8 + 4 * kCell);
    const Range cols = part(left, width / kCell * kCell, y_block.end);
    run_band(blocks, rows, cols,
             ProgressShare{}.of(pairs_before(left), pairs_before(cols.end) - pairs_before(left),
                                pairs_before(y_block.end)));
    left = cols.end;
  }
}

// `rows` and `cols` are the result's.
void Store::run_band(PairwiseDriver& blocks, Range rows, Range cols, ProgressShare share) {
  const Size top = blocks.x_block().begin;
  const Size left = blocks.y_block().begin;
  const Range down{rows.begin - top, rows.end - top}, across{cols.begin - left, cols.end - left};
  // A list of many cells takes a while to make.
  std::optional<std::vector<Cell>> cells;
  if (!(cols == blocks.y_block())) cells = list_cells(down, across, blocks.on_diagonal());
  const Target target = writer_->begin(rows, cols);
  StoreArguments arguments{};
  arguments.offset = target.offset + top + left * target.leading_dim;
  arguments.ld = target.leading_dim;
  arguments.packed = Size{target.packed};
  if (target.packed) {
    arguments.offset -= left * (left + 3) / 2;
    arguments.ld -= left;
  }
  arguments.diagonal = result_.is_triangle() ? left - top : std::numeric_limits<cl_int>::min();
  arguments.end_i = down.end;
  arguments.end_j = across.end;
  arguments.marks_ld = ceil_div(down.end, kCell);
  arguments.first_mark = across.begin / kCell * arguments.marks_ld;

  bool repair = false;
  for (const Pass& pass : blocks.plan().passes) {
    if (!blocks.can_serve(pass)) continue;
    std::vector<cl_uchar> unserved(arguments.marks_ld * ceil_div(across.size(), kCell));
    const Buffer marks = blocks.context().upload(unserved);
    const EpilogueKernel kernel{
        {"pairwise/store"},
        [&](ProgramSpec& spec) {
          spec.define("OUT", result_.type()).define("REPAIR", Size{repair});
        },
        [&](Kernel& tiles) { tiles.bind_more(by_value(arguments), target.buffer, marks); }};
    blocks.run_pass(pass, cells ? &*cells : nullptr, kernel, share);

    blocks.context().read(marks, unserved.data(), static_cast<Size>(unserved.size()));
    if (std::memchr(unserved.data(), 1, unserved.size()) == nullptr) break;
    if (!cells) cells = list_cells(down, across, blocks.on_diagonal());
    const auto is_served = [&](Cell cell) {
      return unserved[cell.i / kCell + cell.j / kCell * arguments.marks_ld -
                      arguments.first_mark] == 0;
    };
    cells->erase(std::remove_if(cells->begin(), cells->end(), is_served), cells->end());
    repair = true;
  }
  writer_->commit();
}

}  // namespace

Kind distance_kind(const Matrix& x, const Matrix& y) {
  return {&x.context(), x.on_device() || y.on_device() ? Place::Device : Place::Host,
          distance_type(x, y)};
}

void store_distances(const Matrix& result, PairwiseDriver driver) {
  Store store(result);
  driver.run(store);
  store.finish();
}

Matrix distances(const Matrix& x, const Matrix* y, const Metric& metric, double p) {
  const Matrix& other = y == nullptr ? x : *y;
  const Kind kind = distance_kind(x, other);
  const double bytes = static_cast<double>(x.rows()) * static_cast<double>(other.rows()) *
                       static_cast<double>(size_of(kind.type)) / (y == nullptr ? 2 : 1);
  // Asking the system is slow, so that is left until a refusal is likely.
  const Size room = std::min(x.context().pool().room(0), x.context().device().max_buffer);
  const bool suits_host = kind.place == Place::Device && bytes > static_cast<double>(room) &&
                          bytes <= available_host_memory();
  Matrix result = Matrix::allocate(
      kind, x.rows(), other.rows(), y == nullptr ? Layout::Triangle : Layout::Dense,
      text(
          suits_host ? "With a gpuMatrix the result stays in host memory. " : "",
          "distLazy() gives the same matrix without storing it. Or visit a block of rows at a time "
          "with distApply(), or keep only the nearest with knnGpu()."));
  result.storage().bounds = metric.bounds();
  if (result.storage().count() == 0) return result;

  store_distances(result, {x, y, plan_distances(metric, p, other, kind.type)});
  return result;
}

}  // namespace clstats
