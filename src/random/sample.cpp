#include "random/sample.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "elementwise/radix_sort.h"
#include "elementwise/subscripts.h"
#include "matrix/copy.h"
#include "random/streams.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kLargestPosition = std::numeric_limits<cl_int>::max();

// Weights become whole numbers whose sum has about this many bits, which leaves room for a rough
// total and makes rejection rare in next_below().
constexpr int kWeightBits = 57;

class Sampler {
 public:
  Sampler(Size population, const Matrix& stream)
      : population_(population),
        context_(stream.context()),
        real_(context_.real_for(DType::Integer)),
        type_(population > kLargestPosition ? DType::Double : DType::Integer),
        stream_(stream) {}

  const Matrix& stream() const { return stream_; }

  Matrix allocate(DType type, Size length) const {
    return Matrix::allocate({&context_, Place::Device, type}, length, 1, Layout::Dense,
                            "Remove device objects, or take a smaller sample.");
  }

  Matrix with_replacement(Size size) { return positions_up_to(population_, size); }

  Matrix with_replacement(Size size, const Weights& weights) {
    Matrix out = allocate(type_, size);
    const Buffer sums = running_sums(weights);
    walk(kernel("draw_weighted").bind(out.buffer(), sums, population_), size);
    return out;
  }

  // Random keys are sorted, unless the sample is small enough for fewer to do.
  Matrix without_replacement(Size size) {
    if (size <= population_ / 2) return first_distinct(size);
    require_sortable(population_);
    return first_in_order(positions_up_to(kLargestPosition, population_), size);
  }

  Matrix without_replacement(Size size, const Weights& weights) {
    require_sortable(population_);
    const Matrix rates = on_device(weights);
    const Matrix times = allocate(real_, population_);
    walk(kernel("draw_times").bind(times.buffer(), rates.buffer(), rates.offset()), population_);
    return first_in_order(times, size);
  }

 private:
  Kernel& kernel(const char* name, std::optional<DType> key = std::nullopt) const {
    return context_.kernel(jump_ahead_program()
                               .add("random/parameters")
                               .add("random/substreams")
                               .add("random/sample")
                               .define("REAL", real_)
                               .define("OUT", type_)
                               .define("KEY", key.value_or(type_)),
                           name);
  }

  void walk(Kernel& bound, Size count) { stream_ = walk_substreams(bound, stream_, count); }

  Matrix on_device(const Weights& weights) const {
    return strided_as(contiguous(weights.values), {&context_, Place::Device, real_});
  }

  static void require_sortable(Size length) {
    if (length <= kLargestPosition) return;
    throw Error(ErrorKind::Memory,
                "A sample without replacement would have to sort 2^31 numbers or more. Take a "
                "smaller one.");
  }

  static Tagged sorted(const Matrix& keys) {
    Tagged out = allocate_tagged(keys, true);
    radix_sort({keys, std::nullopt}, {}, out);
    return out;
  }

  Matrix positions_up_to(Size last, Size count) {
    Matrix out = allocate(type_, count);
    walk(kernel("draw_positions").bind(out.buffer(), last), count);
    return out;
  }

  Buffer running_sums(const Weights& weights) const {
    constexpr Size chunk_length = 256;
    constexpr Size word = sizeof(cl_long);
    context_.pool().require(static_cast<double>(population_) * word, "The sums of the weights",
                            kSmallerSteps);
    const Matrix values = on_device(weights);
    const Size chunks = ceil_div(population_, chunk_length);
    const Buffer starts = context_.pool().acquire(chunks * word);
    const auto run = [&](const Buffer& sums) {
      kernel("accumulate")
          .bind(values.buffer(), values.offset(), population_,
                Size{kWeightBits - std::ilogb(weights.total)}, chunk_length, starts, sums)
          .launch_over(chunks);
    };
    run(nullptr);
    std::vector<Size> earlier(chunks + 1);
    context_.read(starts, earlier.data() + 1, chunks * word);
    std::partial_sum(earlier.begin(), earlier.end(), earlier.begin());
    context_.write(starts, earlier.data(), chunks * word);
    Buffer sums = context_.pool().acquire(population_ * word);
    run(sums);
    return sums;
  }

  // The positions of the `size` smallest keys, in order, with ties in random order.
  Matrix first_in_order(const Matrix& keys, Size size) {
    const Tagged order = sorted(keys);
    const Matrix& positions = order.tags.value();
    walk(kernel("shuffle_ties", keys.type())
             .bind(order.values.buffer(), positions.buffer(), population_),
         size);
    if (size == population_) return positions;
    return copy_as(positions.block({0, size}, {0, 1}), positions.kind());
  }

  // Draws with replacement and passes over repeats. Up to half of the population, these number
  // about 0.8 size^2 / population at most, so a second round is all but never needed.
  Matrix first_distinct(Size size) {
    for (Size count = size + size / (population_ / size) + 32;; count *= 2) {
      require_sortable(count);
      const Matrix drawn = positions_up_to(population_, count);
      const Tagged order = sorted(drawn);
      const Matrix flags = allocate(DType::Logical, count);
      kernel("flag_first")
          .bind(order.values.buffer(), order.tags.value().buffer(), flags.buffer())
          .launch_over(count);
      const DeviceIndex firsts = resolve_subscript(flags, count, true).value();
      if (firsts.size >= size) return gather(drawn, {firsts.list, 0, size}, {nullptr, 0, 1});
    }
  }

  Size population_;
  Context& context_;
  DType real_, type_;
  Matrix stream_;
};

}  // namespace

Sample sample(Size population, Size size, bool replace, const std::optional<Weights>& weights,
              const Matrix& stream) {
  Sampler sampler(population, stream);
  const auto draw = [&] {
    if (size == 0) return sampler.with_replacement(0);
    if (weights) {
      return replace ? sampler.with_replacement(size, *weights)
                     : sampler.without_replacement(size, *weights);
    }
    return replace ? sampler.with_replacement(size) : sampler.without_replacement(size);
  };
  Matrix positions = draw();
  return {std::move(positions), sampler.stream()};
}

}  // namespace clstats
