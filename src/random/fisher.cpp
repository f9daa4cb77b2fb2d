#include "random/fisher.h"

#include <algorithm>
#include <cmath>

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "random/streams.h"

namespace clstats {
namespace {

constexpr Size kMaxTabulated = 64 * kKiB;  // Log factorials.
constexpr Size kTableBytes = 32;           // A `Table` of fisher.cl.

// Of one launch. Their product bounds its 32-bit count of hits.
constexpr Size kMaxSimulators = kMiB;
constexpr Size kMaxSteps = 2 * kKiB;

// The moves of the search that one work-item may make in one launch.
constexpr double kMaxMoves = 1 << 18;

double log_factorial(Size n) { return std::lgamma(static_cast<double>(n) + 1); }

// Kahan summation, as in the kernel. The slack lets tables that tie with the observed one count.
double fisher_threshold(const Contingency& table) {
  double sum = 0;
  double compensation = 0;
  for (const cl_int count : table.counts) {
    const double term = log_factorial(count) - compensation;
    const double next = sum + term;
    compensation = (next - sum) - term;
    sum = next;
  }
  return -sum / (1 + 0x1p-46);
}

// The work-items of a group wait for the longest search among them, so a few streams are spread
// over as many groups as the device can run.
Size simulators_per_group(const Device& device, const Kernel& kernel, Size items) {
  if (device.kind == "cpu") return 1;
  Size group = 1;
  while (2 * group <= std::min<Size>(32, kernel.max_group()) &&
         items > 16 * group * device.compute_units) {
    group *= 2;
  }
  return group;
}

class TableSimulator {
 public:
  TableSimulator(Context& context, const Contingency& table, Size streams, Size replicates,
                 const std::optional<Matrix>& statistics);

  double threshold() const { return threshold_; }

  // The hits of these streams, whose states are the rows of `states` from `first_state` on.
  Size run(Range streams, const Matrix& states, Size first_state);

 private:
  Context& context_;
  Kernel& kernel_;
  Size rows_, cols_, streams_;
  Size steps_;  // Of each stream.
  double threshold_;
  Buffer statistics_, row_totals_, col_totals_, log_factorials_;
  Size total_ = 0, tabulated_ = 0;
  double moves_per_step_ = 0;
};

TableSimulator::TableSimulator(Context& context, const Contingency& table, Size streams,
                               Size replicates, const std::optional<Matrix>& statistics)
    : context_(context),
      kernel_(context.kernel(ProgramSpec()
                                 .add("random/mrg31k3p")
                                 .add("random/fisher")
                                 .define("WORK", DType::Double)
                                 .define("OUT", statistics ? statistics->type() : DType::Double),
                             "simulate")),
      rows_(table.rows),
      cols_(table.cols),
      streams_(streams),
      steps_(replicates / streams * (rows_ - 1) * (cols_ - 1)),
      threshold_(fisher_threshold(table)),
      statistics_(statistics ? statistics->buffer() : Buffer()) {
  std::vector<cl_int> row_totals(rows_);
  std::vector<cl_int> col_totals(cols_);
  for (Size k = 0; k < rows_ * cols_; ++k) {
    row_totals[k % rows_] += table.counts[k];
    col_totals[k / rows_] += table.counts[k];
    total_ += table.counts[k];
  }
  row_totals_ = context.upload(row_totals);
  col_totals_ = context.upload(col_totals);

  // From the host's library, so that every device gets the same values.
  tabulated_ = std::min(total_ + 1, kMaxTabulated);
  std::vector<double> log_factorials(tabulated_);
  for (Size n = 0; n < tabulated_; ++n) log_factorials[n] = log_factorial(n);
  log_factorials_ = context.upload(log_factorials);

  // A search is about as long as the root of its cell, and the rest of a step takes 16 moves' time.
  const Size sharing = std::min(rows_ * cols_, kMaxSteps);
  moves_per_step_ = 16 + std::sqrt(static_cast<double>(total_) / static_cast<double>(sharing));
}

Size TableSimulator::run(Range streams, const Matrix& states, Size first_state) {
  const Size items = streams.size();
  const Buffer unfilled = context_.pool().acquire(items * (cols_ - 1) * size_of(DType::Integer));
  const Buffer tables = context_.pool().acquire(items * kTableBytes);
  const Buffer counter = context_.pool().acquire(sizeof(cl_uint));
  const Size group = simulators_per_group(context_.device(), kernel_, items);
  const Size slice = std::clamp<Size>(static_cast<Size>(kMaxMoves / moves_per_step_), 1, kMaxSteps);
  const auto word = [](Size value) { return static_cast<cl_uint>(value); };
  const auto real = [](Size value) { return static_cast<double>(value); };

  Size hits = 0;
  for (Size first = 0; first < steps_; first += slice) {
    const Size steps = part(first, slice, steps_).size();
    cl_uint found = 0;
    context_.write(counter, &found, sizeof found);
    kernel_
        .bind(row_totals_, word(rows_), col_totals_, word(cols_), word(total_), log_factorials_,
              word(tabulated_), Real{DType::Double, threshold_}, states.buffer(), first_state,
              states.rows(), unfilled, tables, items, statistics_, streams.begin, streams_, counter,
              first, word(steps))
        .run_paced(ceil_div(items, group), group, real(steps) * moves_per_step_, [&](double share) {
          const double done = (real(first) + share * real(steps)) / real(steps_);
          client().report_progress((real(streams.begin) + done * real(items)) / real(streams_));
        });
    context_.read(counter, &found, sizeof found);
    hits += found;
  }
  return hits;
}

}  // namespace

FisherCount simulate_fisher(const Contingency& table, Size replicates, const Matrix& states,
                            std::optional<Size> first_substream,
                            const std::optional<Matrix>& statistics) {
  Context& context = states.context();
  const bool by_substream = first_substream.has_value();
  const Size skipped = first_substream.value_or(0);
  const Size streams = by_substream ? replicates : states.rows();
  TableSimulator simulator(context, table, streams, replicates, statistics);
  if (!by_substream) open_for_writing(states, DType::Integer);

  const Size bytes = kTableBytes + (table.cols + kStateLength) * size_of(DType::Integer);
  const BlockShape shape = block_shape(context, std::min(streams, kMaxSimulators), 1, bytes);
  Size hits = 0;
  for_each_block(streams, 1, shape, [&](Range some, Range /*one*/) {
    const Range substreams{skipped + some.begin, skipped + some.end};
    hits += by_substream ? simulator.run(some, substream_states(states, substreams), 0)
                         : simulator.run(some, states, some.begin);
  });
  return {simulator.threshold(), hits};
}

}  // namespace clstats
