// A pair of blocks is cut into bands that fit the result's writer, and a band into cells. Each pass
// runs on the cells that still have unserved pairs.
#include "pairwise/store.h"

#include <algorithm>
#include <optional>

#include "matrix/pipeline.h"
#include "pairwise/driver.h"
#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

constexpr double kSurelyOnHost = 64.0 * kMiB;

// The cells that cover `rows` by `cols`, which start at multiples of kCell, or those of them that
// reach below the diagonal. Neighbours in the list share rows, for the cache.
std::vector<Cell> list_cells(Range rows, Range cols, bool lower) {
  constexpr Size strip_width = 16 * kCell;
  std::vector<Cell> cells;
  for (Size left = cols.begin; left < cols.end; left += strip_width) {
    const Range strip = part(left, strip_width, cols.end);
    for (Size i = rows.begin; i < rows.end; i += kCell) {
      for (Size j = strip.begin; j < strip.end && (!lower || j <= i); j += kCell) {
        cells.push_back({static_cast<cl_int>(i), static_cast<cl_int>(j)});
      }
    }
  }
  return cells;
}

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
  std::vector<Cell> cells = list_cells({rows.begin - top, rows.end - top},
                                       {cols.begin - left, cols.end - left}, blocks.on_diagonal());
  const Target target = writer_->begin(rows, cols);
  StoreArguments arguments{};
  arguments.offset = target.offset;
  arguments.ld = target.leading_dim;
  arguments.packed = Size{target.packed};
  arguments.triangle = Size{result_.is_triangle()};
  arguments.first_row = top;
  arguments.first_col = left;
  arguments.end_i = rows.end - top;
  arguments.end_j = cols.end - left;

  bool repair = false;
  for (const Pass& pass : blocks.plan().passes) {
    if (cells.empty() || !blocks.can_serve(pass)) continue;
    std::vector<cl_uint> unserved(cells.size());
    const Buffer marks = blocks.context().upload(unserved);
    const EpilogueKernel kernel{
        {"pairwise/store"},
        [&](ProgramSpec& spec) {
          spec.define("OUT", result_.type()).define("REPAIR", Size{repair});
        },
        [&](Kernel& tiles) { tiles.bind_more(by_value(arguments), target.buffer, marks); }};
    blocks.run_pass(pass, cells, kernel, share);

    blocks.context().read(marks, unserved.data(),
                          static_cast<Size>(unserved.size() * sizeof(cl_uint)));
    std::size_t kept = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      if (unserved[cell] != 0) cells[kept++] = cells[cell];
    }
    cells.resize(kept);
    repair = true;
  }
  writer_->commit();
}

}  // namespace

Matrix distances(const Matrix& x, const Matrix* y, const Metric& metric, double p) {
  const Matrix& other = y == nullptr ? x : *y;
  const Kind kind{&x.context(), x.on_device() || other.on_device() ? Place::Device : Place::Host,
                  distance_type(x, other)};
  const double bytes = static_cast<double>(x.rows()) * static_cast<double>(other.rows()) *
                       static_cast<double>(size_of(kind.type)) / (y == nullptr ? 2 : 1);
  // Asking the system costs more than a small job does.
  const bool suits_host =
      kind.place == Place::Device && (bytes <= kSurelyOnHost || bytes <= available_host_memory());
  Matrix result = Matrix::allocate(
      kind, x.rows(), other.rows(), y == nullptr ? Layout::Triangle : Layout::Dense,
      text(suits_host ? "With a gpuMatrix the result stays in host memory. " : "",
           "Visit a block of rows at a time with distApply(), or keep only the nearest with "
           "knnGpu()."));
  if (result.storage().count() == 0) return result;

  Store store(result);
  PairwiseDriver(x, y, plan_distances(metric, p, x.context(), kind.type, x.cols())).run(store);
  store.finish();
  return result;
}

}  // namespace clstats
