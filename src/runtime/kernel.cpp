#include "runtime/kernel.h"

#include <algorithm>
#include <chrono>

#include "runtime/client.h"
#include "runtime/context.h"

namespace clstats {
namespace {

constexpr Size kDefaultGroup = 128;
constexpr Size kMostItems = 64 * kMiB;
constexpr double kLaunchSeconds = 0.05;  // Display watchdogs allow 2 to 5 seconds.
constexpr double kMaxGrowth = 16;

}  // namespace

Kernel::Kernel(Context& context, cl_program program, const char* name) : context_(context) {
  cl_int status = CL_SUCCESS;
  handle_.reset(clCreateKernel(program, name, &status));
  check(status, "load a kernel");
  std::size_t most = 0;
  check(clGetKernelWorkGroupInfo(handle_.get(), context.device().id, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof most, &most, nullptr),
        "load a kernel");
  const std::vector<std::size_t>& items = context.device().max_items;
  max_group_ = static_cast<Size>(items.empty() ? most : std::min(most, items.front()));
  if (context.device().quirks.cuts_long_loops) loop_guard_.emplace(context, handle_.get());
}

void Kernel::set_bytes(cl_uint index, std::size_t bytes, const void* value) {
  check(clSetKernelArg(handle_.get(), index, bytes, value), "take a kernel's argument");
}

void Kernel::set(cl_uint index, const Buffer& buffer) {
  cl_mem memory = buffer.get();
  set_bytes(index, sizeof(cl_mem), &memory);
}

void Kernel::set(cl_uint index, const Element& element) {
  set_bytes(index, size_of(element.type), element.bytes.data());
}

void Kernel::set(cl_uint index, Real real) {
  const auto single = static_cast<float>(real.value);
  if (real.type == DType::Double) {
    set_bytes(index, sizeof real.value, &real.value);
  } else {
    set_bytes(index, sizeof single, &single);
  }
}

// A fixed group size, because PoCL compiles a kernel again for each size that it meets.
void Kernel::launch(Size items) {
  const Size group = fit_group(kDefaultGroup);
  launch_groups(ceil_div(items, group), group);
}

void Kernel::launch_groups(Size groups, Size group_size) {
  if (groups == 0) return;  // OpenCL 1.2 rejects an empty range.
  const auto global = static_cast<std::size_t>(groups * group_size);
  const auto local = static_cast<std::size_t>(group_size);
  check(clEnqueueNDRangeKernel(context_.queue(), handle_.get(), 1, nullptr, &global, &local, 0,
                               nullptr, nullptr),
        "start a computation");
  ++context_.usage().launches;
  if (loop_guard_) loop_guard_->check_launch();
}

void Kernel::launch_over(Size count) { launch_over(count, fit_group(kDefaultGroup), 1); }

void Kernel::launch_over(Size count, Size group_size, Size per_item) {
  for (Size done = 0; done < count; done += kMostItems * per_item) {
    if (done > 0 && context_.device().kind == "cpu") {
      context_.finish();
      client().check_interrupt();
    }
    const Range batch = part(done, kMostItems * per_item, count);
    set(bound_, batch.begin);
    set(bound_ + 1, batch.end);
    launch_groups(ceil_div(batch.size(), group_size * per_item), group_size);
  }
}

void Kernel::run_paced(Size groups, Size group_size, double cost,
                       const std::function<void(double)>& after_batch, Size most_groups) {
  using Clock = std::chrono::steady_clock;
  // These launches are short, and the host must not wait for them.
  if (const Size units = context_.background_units(); units > 0) {
    for (Size done = 0; done < groups; done += units) {
      set(bound_, done);
      launch_groups(part(done, units, groups).size(), group_size);
    }
    return;
  }
  const Size fewest = std::max<Size>(1, context_.device().compute_units);
  if (groups <= most_groups && static_cast<double>(groups) * cost <= batch_cost_) {
    set(bound_, Size{0});
    launch_groups(groups, group_size);
    if (after_batch) after_batch(1);
    client().check_interrupt();
    return;
  }
  context_.finish();
  for (Size done = 0; done < groups;) {
    const Size timely = std::max(fewest, static_cast<Size>(batch_cost_ / cost));
    const Range batch = part(done, std::min(timely, most_groups), groups);
    const Clock::time_point start = Clock::now();
    set(bound_, batch.begin);
    launch_groups(batch.size(), group_size);
    context_.finish();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();

    // A short batch says little about a longer one, so it may only raise the estimate.
    const double fitting =
        static_cast<double>(batch.size()) * cost * std::min(kMaxGrowth, kLaunchSeconds / seconds);
    batch_cost_ = seconds > kLaunchSeconds ? fitting : std::max(batch_cost_, fitting);
    context_.usage().longest_launch = std::max(context_.usage().longest_launch, seconds);
    done = batch.end;
    if (after_batch) after_batch(static_cast<double>(done) / static_cast<double>(groups));
    client().check_interrupt();
  }
}

}  // namespace clstats
