// One device with its queue, buffers and kernels. It opens on first use and is never destroyed,
// because drivers may already be gone when a process exits.
#pragma once

#include <map>
#include <string>

#include "runtime/devices.h"
#include "runtime/function_ref.h"
#include "runtime/kernel.h"
#include "runtime/pool.h"
#include "runtime/program.h"
#include "runtime/transfer.h"

namespace clstats {

// Counters for tests and benchmarks.
struct Usage {
  Size uploaded = 0, downloaded = 0;  // Bytes.
  Size launches = 0;
  Size overlaps = 0;          // Uses of the second queue.
  Size compiled = 0;          // Programs that the disk cache did not have.
  double longest_launch = 0;  // Seconds, among paced launches.
  std::string form;           // Of the last tiled loop.
  std::string narrow;         // That of the last narrow loop, or "float" for that prefilter,
  Size moduli = 0;            // and the moduli of the last product by residues.
  Size narrow_cells = 0;      // Cells that those have served, or searched to the end.
};

struct BuiltProgram {
  OwnedProgram handle;
  std::map<std::string, Kernel> kernels;
  Size max_group = 0;  // The least of its kernels' limits, once that has been asked.

  Kernel& kernel(Context& context, const char* name);
};

// A program that is built for one size of work-group, which all its kernels allow.
struct FittedProgram {
  Context* context;
  BuiltProgram* program;
  Size group;

  Kernel& kernel(const char* name) const { return program->kernel(*context, name); }
};

class Context {
 public:
  // `number` counts devices from 1, as users do.
  static Context& get(int number);

  int number() const { return number_; }
  const Device& device() const { return device_; }
  void require_double() const;

  // The type of results that are not whole, from operands of `type`.
  DType real_for(DType type) const {
    return type >= DType::Float ? type : device_.has_double ? DType::Double : DType::Float;
  }

  // Throws unless `other` is this context.
  void require_same(const Context& other) const;

  cl_context handle();
  cl_command_queue queue();  // In order. All kernels run on it, except within overlap().
  OwnedQueue new_queue();
  void finish();

  // clFinish(), for any queue of this context and on any thread.
  cl_int drain(cl_command_queue queue) const;

  // Back-pressure: waits for the work that was queued before the last such call. So the host stays
  // near the device, and the device is never idle.
  void keep_in_step();

  // Queues the work of `background` on a second queue, to follow what has been queued so far, and
  // then calls `foreground`. Returns when the former has finished. Neither may write what the other
  // uses. NVIDIA's driver starts a kernel only when all the work-groups of earlier ones have
  // started, so the background's tiled loops go in launches of at most `units` groups.
  void overlap(Size units, FunctionRef<void()> background, FunctionRef<void()> foreground);
  bool is_overlapping() const { return is_overlapping_; }
  Size background_units() const { return background_units_; }  // 0 outside the background.

  // Waits for the background, if there is one. What is left of overlap() runs on the first queue.
  void end_overlap();

  // The pool counts on the order of one queue, so it must not lend the background's buffers again.
  void hold_for_background(const Buffer& buffer);

  // Built on first use. A build that failed is tried again, because its cause may have passed.
  Kernel& kernel(const ProgramSpec& spec, const char* name);

  // Builds a program with GROUP defined as `wanted`, a power of two, and again with less while one
  // of its kernels does not allow that. A kernel's limit is known only once it is built, and may be
  // far below the device's. The second form is for other options that depend on the group's size.
  FittedProgram fit_groups(Size wanted, const ProgramSpec& spec);
  FittedProgram fit_groups(Size wanted, FunctionRef<ProgramSpec(Size group)> spec_for);

  // The same, for a program that a short `key` tells from all others. `describe` is called
  // only the first time, which spares small operations the making of their source.
  FittedProgram remembered(const std::string& key, Size wanted,
                           FunctionRef<void(ProgramSpec&, Size group)> describe);

  // The ProgramSpec::id() of every program asked for so far.
  std::vector<std::string> program_ids() const;

  // Small transfers, in the order of the queue. Both return when the data have been copied.
  void write(const Buffer& buffer, const void* from, Size bytes);
  void read(const Buffer& buffer, void* into, Size bytes);

  // Queues writing `bytes` of a buffer from a copy of `from`. It waits only now and then, to free
  // the copies. False, with nothing done, for more than a few KiB or while two queues are in use.
  bool post(const Buffer& buffer, Range bytes, const char* from);

  // Queues filling `bytes` of a buffer with copies of `pattern`, which has 4 or 8 bytes.
  void fill(const Buffer& buffer, Range bytes, const void* pattern, Size pattern_bytes);

  // Queues copying the first `bytes` of one buffer to another.
  void copy(const Buffer& from, const Buffer& to, Size bytes);

  // Cleared in the order of the queue, without waiting. `bytes` is a multiple of 4.
  Buffer zeros(Size bytes);

  template <typename T>
  Buffer upload(const std::vector<T>& values) {
    const auto bytes = static_cast<Size>(values.size() * sizeof(T));
    Buffer buffer = pool_.acquire(bytes);
    write(buffer, values.data(), bytes);
    return buffer;
  }

  // A copy of a few bytes, made without waiting, which does not count against the memory limit.
  Buffer unpooled(void* from, Size bytes);

  // Two longs for kernels to signal in. They are never cleared, so each signal is a new number.
  const Buffer& flags();

  Pool& pool() { return pool_; }
  TransferQueues& transfer_queues() { return transfer_queues_; }
  Usage& usage() { return usage_; }
  void count_transfer(Direction direction, Size bytes);

 private:
  BuiltProgram& built(const ProgramSpec& spec);
  Size max_group(BuiltProgram& program);
  cl_int join_background();

  Context(int number, const Device& device) : number_(number), device_(device) {}

  int number_;
  const Device& device_;
  OwnedContext handle_;
  OwnedQueue queue_, second_queue_;
  bool is_overlapping_ = false;
  Size background_units_ = 0;
  Owned<cl_event, clReleaseEvent> last_step_;
  std::map<std::string, BuiltProgram> programs_;
  std::map<std::string, FittedProgram> remembered_;
  Buffer flags_;
  std::vector<std::vector<char>> posted_;  // The driver may still be reading them.
  Pool pool_{*this};
  std::vector<Buffer> background_workspace_;
  TransferQueues transfer_queues_{*this};
  Usage usage_;
};

// Waits for the queued work of every context.
void finish_all();

}  // namespace clstats
