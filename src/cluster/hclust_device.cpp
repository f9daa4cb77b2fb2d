// The table of dissimilarities on the device (inst/kernels/cluster/hclust.cl): nearest-neighbour
// searches and Lance-Williams updates.
#include <algorithm>
#include <iterator>
#include <numeric>

#include "cluster/hclust_table.h"
#include "matrix/copy.h"
#include "runtime/tuning.h"

namespace clstats {
namespace {

constexpr Size kSlotsPerPart = 1024;  // At least, when few rows must keep the device busy.
constexpr Size kMaxSearchParts = 4096;
constexpr Size kTableBytesPerRow = 64;  // In addition to the triangle.

// Single and complete linkage only compare. The others need double to give the tree of stats.
DType table_type(const Clustering& task) {
  const bool compares = task.linkage == Linkage::Single || task.linkage == Linkage::Complete;
  return compares ? task.triangle.type() : DType::Double;
}

bool reads_in_place(const Clustering& task) {
  return task.linkage == Linkage::Single && task.triangle.on_device();
}

Matrix allocate_table(const Clustering& task) {
  const Matrix& from = task.triangle;
  if (reads_in_place(task)) return from;
  const Kind kind = from.kind().at(Place::Device).of(table_type(task));
  return from.on_device() ? Matrix::allocate(kind, from.rows(), from.cols(), Layout::Triangle)
                          : clone(from, kind);
}

template <typename T>
class DeviceTable final : public DissimilarityTable {
 public:
  explicit DeviceTable(const Clustering& task)
      : context_(task.triangle.context()),
        table_(allocate_table(task)),
        source_(task.triangle.on_device() ? task.triangle : table_),
        linkage_(task.linkage),
        n_(table_.rows()),
        next_label_(n_),
        program_(context_.fit_groups(
            tilings(context_.device(), Work::Light).front().form == Form::Vector ? 1 : 256,
            ProgramSpec()
                .add("cluster/hclust")
                .define("X", source_.type())
                .define("REAL", table_.type()))),
        listed_(n_),
        sizes_(context_.upload(std::vector<T>(task.sizes.begin(), task.sizes.end()))),
        rows_(context_.pool().acquire(n_ * Size{sizeof(cl_int)})),
        found_(context_.pool().acquire((n_ + kMaxSearchParts) * Size{sizeof(DeviceNearest)})),
        merges_(context_.pool().acquire(n_ / 2 * Size{sizeof(DeviceMerge)})),
        find_nearest_(program_.kernel("find_nearest")),
        label_(program_.kernel("label_merges")),
        update_(program_.kernel("update_distances")) {
    std::iota(listed_.begin(), listed_.end(), 0);
    labels_ = context_.upload(listed_);
    slots_ = context_.upload(listed_);
  }

  // Fills the table. Returns whether all distances are finite.
  bool prepare(bool squared) {
    cl_uint invalid = 0;
    const Buffer flag = context_.upload(std::vector{invalid});
    program_.kernel("prepare_table")
        .bind(source_.buffer(), linkage_ == Linkage::Single ? Buffer() : table_.buffer(), squared,
              flag)
        .launch_over(table_.storage().count());
    context_.read(flag, &invalid, sizeof invalid);
    return invalid == 0;
  }

  std::vector<Nearest> find_nearest(const std::vector<int>& rows) override {
    const auto count = static_cast<Size>(rows.size());
    const Size parts = parts_for(count);
    context_.write(rows_, rows.data(), count * Size{sizeof(cl_int)});
    run(find_nearest_.bind(table_.buffer(), n_, labels_, slots_, listed(), rows_, parts, found_),
        count, parts);
    std::vector<DeviceNearest> found(count * parts);
    context_.read(found_, found.data(), count * parts * Size{sizeof(DeviceNearest)});

    std::vector<Nearest> nearest(count);
    for (Size at = 0; at < count * parts; ++at) {
      const Nearest next{found[at].value, found[at].slot};
      if (next.is_nearer(nearest[at / parts], rows[at / parts])) nearest[at / parts] = next;
    }
    return nearest;
  }

  void merge(const std::vector<Merge>& merges) override {
    std::vector<DeviceMerge> packed;
    packed.reserve(merges.size());
    for (const Merge& merge : merges) {
      packed.push_back({static_cast<T>(merge.height), static_cast<T>(merge.a_size),
                        static_cast<T>(merge.b_size), merge.a, merge.b});
      gone_.push_back(merge.b);
    }
    if (gone_.size() > listed_.size() / 32) drop_gone_slots();
    const auto count = static_cast<Size>(merges.size());
    const Size parts = parts_for(count);
    context_.write(merges_, packed.data(), count * Size{sizeof(DeviceMerge)});
    label_.bind(merges_, next_label_, labels_, sizes_).launch_over(count);
    run(update_.bind(table_.buffer(), n_, labels_, slots_, listed(), sizes_, merges_, next_label_,
                     static_cast<Size>(linkage_), parts),
        count, parts);
    next_label_ += count;
  }

  void relabel(const std::vector<int>& labels) override {
    context_.write(labels_, labels.data(), n_ * Size{sizeof(cl_int)});
  }

  Size batch_size() const override { return context_.device().kind == "cpu" ? 2 : 32; }

 private:
  // The kernels' Nearest and Merge.
  struct DeviceNearest {
    T value;
    cl_int slot;
  };
  struct DeviceMerge {
    T height, a_size, b_size;
    cl_int a, b;
  };

  Size listed() const { return static_cast<Size>(listed_.size()); }

  void drop_gone_slots() {
    std::sort(gone_.begin(), gone_.end());
    std::vector<cl_int> used;
    std::set_difference(listed_.begin(), listed_.end(), gone_.begin(), gone_.end(),
                        std::back_inserter(used));
    listed_ = std::move(used);
    gone_.clear();
    context_.write(slots_, listed_.data(), listed() * Size{sizeof(cl_int)});
  }

  Size parts_for(Size rows) const {
    return std::clamp<Size>(kMaxSearchParts / rows, 1, ceil_div(listed(), kSlotsPerPart));
  }

  void run(Kernel& bound, Size rows, Size parts) const {
    bound.run_paced(rows * parts, program_.group, static_cast<double>(ceil_div(listed(), parts)));
  }

  Context& context_;
  Matrix table_, source_;
  Linkage linkage_;
  Size n_, next_label_;
  FittedProgram program_;
  std::vector<cl_int> listed_;  // What `slots_` holds.
  std::vector<cl_int> gone_;    // Those of them that are no longer used.
  Buffer sizes_, rows_, found_, merges_, labels_, slots_;
  Kernel &find_nearest_, &label_, &update_;
};

template <typename T>
std::unique_ptr<DissimilarityTable> prepared_table(const Clustering& task) {
  auto table = std::make_unique<DeviceTable<T>>(task);
  if (!table->prepare(task.squared)) return nullptr;
  return table;
}

}  // namespace

bool fits_device(const Clustering& task) {
  Context& context = task.triangle.context();
  const DType type = table_type(task);
  if (type == DType::Double && !context.device().has_double) return false;
  const Size copy = reads_in_place(task) ? 0 : task.triangle.storage().count() * size_of(type);
  const Size all = copy + (task.triangle.rows() + kMaxSearchParts) * kTableBytesPerRow;
  return copy <= context.device().max_buffer && all <= context.pool().room(all);
}

std::unique_ptr<DissimilarityTable> device_table(const Clustering& task) {
  return table_type(task) == DType::Double ? prepared_table<double>(task)
                                           : prepared_table<float>(task);
}

}  // namespace clstats
