#include "elementwise/subscripts.h"

#include <numeric>

#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

constexpr cl_uint kHasZero = 1, kHasNegative = 2, kInvalid = 4;
constexpr Size kCompactedRun = 8;  // Indices for each work-item.

// The steps from one subscript to its list of indices.
class Resolver {
 public:
  explicit Resolver(const Matrix& subscript)
      : values_(contiguous(subscript)),
        context_(subscript.context()),
        program_(context_.fit_groups(256, ProgramSpec()
                                              .add("elementwise/subscripts")
                                              .define("T", promote(values_.type(), DType::Integer))
                                              .define("RUN", kCompactedRun)
                                              .define("HAS_ZERO", kHasZero)
                                              .define("HAS_NEGATIVE", kHasNegative)
                                              .define("INVALID", kInvalid))) {}

  // A kernel whose first arguments are the subscript.
  Kernel& kernel(const char* name) const {
    return program_.kernel(name).bind(values_.buffer(), values_.offset());
  }

  DeviceIndex new_list(Size size) const {
    context_.pool().require(static_cast<double>(size) * sizeof(Size), "The list of positions",
                            kSmallerSteps);
    return {context_.pool().acquire(size * Size{sizeof(Size)}), 0, size};
  }

  // Runs a kernel whose last argument collects findings, and returns those.
  cl_uint findings_of(Kernel& kernel, Size count) const {
    const Buffer findings = context_.zeros(sizeof(cl_uint));
    kernel.bind_more(findings).launch_over(count);
    cl_uint found = 0;
    context_.read(findings, &found, sizeof found);
    return found;
  }

  DeviceIndex masked(Size flags, Size extent, bool keeps_na = true) const {
    DeviceIndex index = new_list(std::max(flags, extent));
    kernel("from_mask").bind_more(flags, extent, keeps_na, index.list).launch_over(index.size);
    return index;
  }

  DeviceIndex compacted(const DeviceIndex& index) const {
    if (index.size == 0) return index;
    const Size groups = ceil_div(index.size, program_.group * kCompactedRun);
    const Size bytes = groups * Size{sizeof(Size)};
    const Buffer counts = context_.pool().acquire(bytes);
    const auto run = [&](const Buffer& out) {
      program_.kernel("compact")
          .bind(index.list, counts, out)
          .launch_over(index.size, program_.group, kCompactedRun);
    };
    run(nullptr);
    std::vector<Size> starts(groups + 1);
    context_.read(counts, starts.data() + 1, bytes);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    DeviceIndex kept = new_list(starts.back());
    if (kept.size == 0) return kept;
    context_.write(counts, starts.data(), bytes);
    run(kept.list);
    return kept;
  }

 private:
  Matrix values_;
  Context& context_;
  FittedProgram program_;
};

}  // namespace

std::optional<DeviceIndex> resolve_subscript(const Matrix& subscript, Size extent, bool bounded) {
  const Size count = subscript.size();
  if (count == 0) return DeviceIndex{};
  const Resolver resolver(subscript);
  if (subscript.type() == DType::Logical) {
    if (bounded && count > extent) return std::nullopt;
    return resolver.compacted(resolver.masked(count, extent));
  }
  DeviceIndex index = resolver.new_list(count);
  cl_uint found = resolver.findings_of(
      resolver.kernel("from_numbers").bind_more(extent, bounded, index.list), count);
  if (found == 0) return index;
  if ((found & kHasNegative) != 0) {
    index = resolver.masked(0, extent);
    found |= resolver.findings_of(resolver.kernel("exclude").bind_more(extent, index.list), count);
  }
  if ((found & kInvalid) != 0) return std::nullopt;
  return resolver.compacted(index);
}

std::optional<DeviceIndex> resolve_pairs(const Matrix& pairs, Size rows, Size cols) {
  const Size count = pairs.rows();
  if (count == 0) return DeviceIndex{};
  const Resolver resolver(pairs);
  DeviceIndex index = resolver.new_list(count);
  const cl_uint found = resolver.findings_of(
      resolver.kernel("from_pairs").bind_more(count, rows, cols, index.list), count);
  if ((found & kInvalid) != 0) return std::nullopt;
  return found == 0 ? index : resolver.compacted(index);
}

std::vector<Size> which(const Matrix& x, bool keeps_na) {
  const Matrix flags = x.flattened();
  std::vector<Size> positions;
  const BlockShape shape = block_shape(x.context(), flags.rows(), 1, 3 * sizeof(Size));
  for_each_block(flags.rows(), 1, shape, [&](Range rows, Range one) {
    const Resolver resolver(stage(flags, rows, one));
    const DeviceIndex found =
        resolver.compacted(resolver.masked(rows.size(), rows.size(), keeps_na));
    const auto before = static_cast<Size>(positions.size());
    require_host_memory(static_cast<double>(before + found.size) * 3 * sizeof(Size),
                        "The list of positions", "Work on a part at a time.");
    if (found.size == 0) return;
    positions.resize(before + found.size);
    x.context().read(found.list, positions.data() + before, found.size * Size{sizeof(Size)});
    for (Size k = before; k < before + found.size; ++k) {
      if (positions[k] >= 0) positions[k] += rows.begin;
    }
  });
  return positions;
}

}  // namespace clstats
