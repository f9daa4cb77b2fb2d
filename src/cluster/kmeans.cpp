#include "cluster/kmeans.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <limits>
#include <numeric>

#include "cluster/distinct_rows.h"
#include "cluster/kmeans_seeding.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr double kPreparation = 0.01;  // Of the progress.
// The centres, the last means, and the sums: whole, unfinished and of a segment.
constexpr Size kCentreCopies = 5;

using Uniforms = std::array<double, KmeansTable::kTrials>;

double total_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// One run of the algorithm. All rows start in the first cluster.
class Lloyd {
 public:
  Lloyd(KmeansTable& table, Matrix centres);

  // False if squared distances tell fewer rows apart than there are centres.
  bool iterate(Size most_iterations);

  // Moves the centres to their clusters' means.
  void update();

  std::vector<double> sums_of_squares();
  void deliver(KmeansFit& fit) const;

 private:
  bool assign_rows();
  bool restart(const std::vector<Size>& empty);
  Matrix labels_of(Range rows) const { return stage(labels_, rows, {0, 1}); }
  void write_squares(const KmeansTable::Block& block, const Matrix& squares) const;

  KmeansTable& table_;
  Matrix centres_, labels_;
  std::optional<Matrix> means_;  // Of the present clusters, as the sizes are.
  std::vector<int> sizes_;
  Size iterations_ = 0, restarted_ = 0;
};

Lloyd::Lloyd(KmeansTable& table, Matrix centres)
    : table_(table),
      centres_(std::move(centres)),
      labels_(Matrix::allocate(table.column_kind(DType::Integer), table.rows(), 1)) {
  const cl_int first = 1;
  fill(labels_, reinterpret_cast<const char*>(&first));
}

bool Lloyd::iterate(Size most_iterations) {
  for (iterations_ = 1; iterations_ <= most_iterations; ++iterations_) {
    const ProgressPart progress({iterations_ - 1, iterations_}, most_iterations);
    bool changed = assign_rows();
    // A restarted centre keeps the row that it lies on, so this ends.
    for (Size round = 0; std::count(sizes_.begin(), sizes_.end(), 0) > 0; ++round) {
      std::vector<Size> empty;
      for (Size at = 0; at < centres_.rows(); ++at) {
        if (sizes_[at] == 0) empty.push_back(at);
      }
      const ProgressPart standstill(1.0, 1.0);
      if (round == centres_.rows() || !restart(empty)) return false;
      assign_rows();
      changed = true;
    }
    centres_ = *means_;
    if (!changed) break;
  }
  return true;
}

// Returns whether a label has changed.
bool Lloyd::assign_rows() {
  Context& context = centres_.context();
  ClusterSums sums(table_.kind(), centres_.rows(), table_.cols(), table_.rows());
  const Buffer flag = context.zeros(sizeof(cl_int));
  table_.for_each_block([&](KmeansTable::Block& block) {
    const Matrix found = block.nearest.find(centres_);
    write_block(labels_, block.rows, {0, 1}, true, [&](const Matrix& labels) {
      kmeans_kernel(table_.kind(), "relabel")
          .bind(found.buffer(), labels.buffer(), labels.offset(), flag)
          .launch_over(block.rows.size());
    });
    sums.add(block.rows, block.values, found);
  });
  means_ = sums.means();
  sizes_ = sums.sizes();
  cl_int changed = 0;
  context.read(flag, &changed, sizeof changed);
  return changed != 0;
}

void Lloyd::update() {
  ClusterSums sums(table_.kind(), centres_.rows(), table_.cols(), table_.rows());
  table_.for_each_block([&](const KmeansTable::Block& block) {
    sums.add(block.rows, block.values, labels_of(block.rows));
  });
  centres_ = sums.means();
}

// Chooses rows as k-means++ does, but from evenly spaced numbers.
bool Lloyd::restart(const std::vector<Size>& empty) {
  const Matrix squares = Matrix::allocate(table_.column_kind(centres_.type()), table_.rows(), 1);
  table_.for_each_block([&](const KmeansTable::Block& block) {
    write_block(squares, block.rows, {0, 1}, false,
                [&](const Matrix& out) { write_squares(block, out); });
  });
  const Size live = std::max_element(sizes_.begin(), sizes_.end()) - sizes_.begin();
  const Range cols{0, table_.cols()};
  Seeding seeding(table_, squares, centres_.block({live, live + 1}, cols));
  Uniforms spaced{};
  for (std::size_t at = 0; at < spaced.size(); ++at) {
    spaced[at] = (static_cast<double>(at) + 0.5) / static_cast<double>(spaced.size());
  }
  std::vector<Size> rows;
  while (rows.size() < empty.size()) {
    const std::optional<Size> row = seeding.add_centre(spaced.data());
    if (!row) return false;
    rows.push_back(*row);
  }
  assign(centres_, {{{}, empty}, {cols, {}}}, table_.take(rows), centres_.type());
  restarted_ += static_cast<Size>(empty.size());
  return true;
}

void Lloyd::write_squares(const KmeansTable::Block& block, const Matrix& squares) const {
  const Matrix labels = labels_of(block.rows);
  block.bind(kmeans_kernel(table_.kind(), "own_squares"))
      .bind_more(labels.buffer(), labels.offset(), centres_.buffer(), centres_.rows(),
                 squares.buffer(), squares.offset())
      .launch_over(block.rows.size());
}

std::vector<double> Lloyd::sums_of_squares() {
  ClusterSums sums(table_.kind(), centres_.rows(), 1, table_.rows());
  table_.for_each_block([&](const KmeansTable::Block& block) {
    const Matrix squares = Matrix::allocate(table_.kind(), block.rows.size(), 1);
    write_squares(block, squares);
    sums.add(block.rows, squares, labels_of(block.rows));
  });
  return read_doubles(sums.sums());
}

void Lloyd::deliver(KmeansFit& fit) const {
  fit.labels = read_integers(labels_);
  fit.sizes = sizes_;
  fit.centres = read_doubles(centres_);
  fit.iterations = iterations_;
  fit.restarted = restarted_;
}

double total_sum_of_squares(KmeansTable& table) {
  const ProgressPart progress(0.0, kPreparation);
  Lloyd one(table, Matrix::allocate(table.kind(), 1, table.cols()));
  one.update();
  return one.sums_of_squares().front();
}

// Nothing if squared distances tell too few rows apart.
std::optional<Matrix> first_centres(KmeansTable& table, const KmeansTask& task) {
  if (!task.centres.empty()) return matrix_of(task.centres, task.k, table.kind());
  const auto first = static_cast<Size>(task.uniform() * static_cast<double>(table.rows()));
  std::vector<Size> rows{std::min(first, table.rows() - 1)};
  const Matrix infinity = matrix_of({std::numeric_limits<double>::infinity()}, 1, table.kind());
  std::optional<Seeding> seeding;
  for (Size known = 1; known < task.k; ++known) {
    const ProgressPart progress({known, known + 1}, task.k);
    if (!seeding) seeding.emplace(table, infinity, table.take(rows));
    Uniforms uniforms{};
    std::generate(uniforms.begin(), uniforms.end(), task.uniform);
    const std::optional<Size> row = seeding->add_centre(uniforms.data());
    if (!row) return std::nullopt;
    rows.push_back(*row);
  }
  return table.take(rows);
}

// They are dense and stay on the device, whatever x is.
void require_room_for_centres(const Matrix& x, Size k) {
  Pool& pool = x.context().pool();
  const double bytes = static_cast<double>(k) * static_cast<double>(x.cols()) *
                       static_cast<double>(size_of(x.context().real_for(DType::Integer)));
  const std::string what = text("A table of ", k, " centers in ", x.cols(), " columns");
  const std::string advice = "Ask for fewer centers, or take the leading components first.";
  pool.require(bytes, what, advice);
  const Size all = kCentreCopies * static_cast<Size>(bytes);
  if (pool.room(all) >= all) return;
  throw Error(ErrorKind::Memory,
              text(what, " needs ", format_bytes(static_cast<double>(all)),
                   " with its working copies, but ", pool.describe_limit(), ". ", advice));
}

}  // namespace

KmeansFit kmeans(const Matrix& x, const KmeansTask& task) {
  require_room_for_centres(x, task.k);
  KmeansTable table(x, task.k);
  KmeansFit fit;
  const auto failure = [&fit](KmeansFit::Outcome outcome) {
    fit.outcome = outcome;
    return fit;
  };
  // No sum of squared distances from one row may overflow.
  const bool in_double = table.kind().type == DType::Double;
  const double most = in_double ? DBL_MAX : FLT_MAX, least = in_double ? DBL_MIN : FLT_MIN;
  fit.total = total_sum_of_squares(table);
  if (!(fit.total < most / 2 / static_cast<double>(x.rows() + 1))) {
    return failure(KmeansFit::Outcome::NotFinite);
  }
  if (!has_distinct_rows(x, task.k)) return failure(KmeansFit::Outcome::TooFewDistinct);
  if (task.k > 1 && fit.total < least * static_cast<double>(x.rows())) {
    return failure(KmeansFit::Outcome::Underflow);
  }

  const ProgressPart of_starts(kPreparation, 1.0);
  const double seeded = task.centres.empty() ? 0.5 : 0;  // Of a start's progress.
  for (Size start = 0; start < task.starts; ++start) {
    const ProgressPart of_start({start, start + 1}, task.starts);
    std::optional<ProgressPart> progress(std::in_place, 0.0, seeded);
    const std::optional<Matrix> centres = first_centres(table, task);
    if (!centres) return failure(KmeansFit::Outcome::Underflow);
    progress.emplace(seeded, 1.0);
    Lloyd run(table, *centres);
    if (!run.iterate(task.most_iterations)) return failure(KmeansFit::Outcome::Underflow);
    progress.emplace(1.0, 1.0);
    const std::vector<double> within = run.sums_of_squares();
    if (start > 0 && total_of(within) >= total_of(fit.within)) continue;
    fit.within = within;
    run.deliver(fit);
  }
  return fit;
}

}  // namespace clstats
