// One entry point of a built program: its arguments, and launches that are kept short (batching).
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <optional>
#include <type_traits>

#include "runtime/dtype.h"
#include "runtime/loop_guard.h"
#include "runtime/opencl.h"
#include "runtime/pool.h"

namespace clstats {

// A number for a parameter of type float or double.
struct Real {
  DType type;
  double value;
};

// A stored element, for a parameter of its type.
struct Element {
  DType type;
  alignas(double) std::array<char, sizeof(double)> bytes{};
};

// A structure of inst/kernels/*/arguments.cl, for a parameter of its type.
struct ByValue {
  const void* data;
  std::size_t bytes;
};

template <typename Arguments>
ByValue by_value(const Arguments& arguments) {
  static_assert(std::has_unique_object_representations_v<Arguments>, "It may have no padding.");
  return {&arguments, sizeof arguments};
}

inline Size halved_to_fit(Size wanted, Size limit) {
  while (wanted > 1 && wanted > limit) wanted /= 2;
  return wanted;
}

class Kernel {
 public:
  Kernel(Context& context, cl_program program, const char* name);

  // Sets consecutive parameters. A Size binds to a `long`, and a bool to an `int`.
  template <typename... Values>
  Kernel& bind(const Values&... values) {
    bound_ = 0;
    return bind_more(values...);
  }
  template <typename... Values>
  Kernel& bind_more(const Values&... values) {
    (set(bound_++, values), ...);
    return *this;
  }

  // Sets the parameter after the bound ones, for a kernel that is launched again and again.
  Kernel& step(Size value) {
    set(bound_, value);
    return *this;
  }

  // Queues at least `items` work-items. The kernel must ignore the surplus.
  void launch(Size items);
  void launch_groups(Size groups, Size group_size);

  // Covers [0, count) with a work-item each, in launches of bounded length. The two parameters
  // after the bound ones receive the ends of each launch's range.
  void launch_over(Size count);
  void launch_over(Size count, Size group_size, Size per_item);

  // Runs `groups` work-groups in batches timed to last a small fraction of a second, so that no
  // launch trips a display watchdog and the user can interrupt. Work that is known to fit one batch
  // is only queued. The parameter after the bound ones receives each batch's first group. `cost` is
  // the work of one group, on any scale that is fixed for this kernel. `after_batch`, if any, gets
  // the share that is done. No batch has more than `most_groups`.
  void run_paced(Size groups, Size group_size, double cost,
                 const std::function<void(double)>& after_batch = nullptr,
                 Size most_groups = std::numeric_limits<Size>::max());

  Size max_group() const { return max_group_; }

  // For a kernel that takes work-groups of any size: `wanted`, halved until it is allowed.
  Size fit_group(Size wanted) const { return halved_to_fit(wanted, max_group_); }

 private:
  void set(cl_uint index, const Buffer& buffer);
  void set(cl_uint index, Size value) { set_bytes(index, sizeof value, &value); }
  void set(cl_uint index, cl_uint value) { set_bytes(index, sizeof value, &value); }
  void set(cl_uint index, bool value) { set(index, static_cast<cl_uint>(value)); }
  void set(cl_uint index, ByValue value) { set_bytes(index, value.bytes, value.data); }
  void set(cl_uint index, Real real);
  void set(cl_uint index, const Element& element);
  void set_bytes(cl_uint index, std::size_t bytes, const void* value);

  Context& context_;
  OwnedKernel handle_;
  std::optional<LoopGuard> loop_guard_;
  Size max_group_ = 1;
  cl_uint bound_ = 0;
  double batch_cost_ = 0;  // The work known to fit in one launch.
};

}  // namespace clstats
