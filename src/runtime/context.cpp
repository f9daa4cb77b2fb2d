#include "runtime/context.h"

#include <algorithm>
#include <utility>

#include "runtime/client.h"
#include "runtime/error.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

constexpr Size kCommandBytes = 1024 * kMiB;  // Bounds the time of one command.
constexpr Size kMostPostedBytes = 4 * kKiB;
constexpr std::size_t kMostPosts = 256;  // Whose copies are kept at a time.

std::map<int, Context*>& known_contexts() {
  static auto* contexts = new std::map<int, Context*>;
  return *contexts;
}

}  // namespace

Context& Context::get(int number) {
  const std::vector<Device>& devices = inventory().devices;
  if (number < 1 || number > static_cast<int>(devices.size())) {
    throw Error(ErrorKind::Context, text("There is no context ", number, "."));
  }
  Context*& context = known_contexts()[number];
  if (context == nullptr) context = new Context(number, devices[number - 1]);
  return *context;
}

void Context::require_double() const {
  if (device_.has_double) return;
  throw Error(ErrorKind::Type,
              text("The device (", device_.name, ") has no double precision. ",
                   "Use type = \"float\", or choose another device with setContext()."));
}

void Context::require_same(const Context& other) const {
  if (this == &other) return;
  throw Error(
      ErrorKind::Context,
      text("One object belongs to context ", number_, " (", device_.name,
           ") and the other to context ", other.number_, " (", other.device_.name,
           "). Copy one of them over, for example with vclMatrix(y, ctx_id = ", number_, ")."));
}

cl_context Context::handle() {
  refuse_forked_child();
  if (!handle_) {
    require_address_space(kDriverReserve, "Opening the device");
    cl_int status = CL_SUCCESS;
    handle_.reset(clCreateContext(nullptr, 1, &device_.id, nullptr, nullptr, &status));
    check(status, "open");
  }
  return handle_.get();
}

OwnedQueue Context::new_queue() {
  cl_int status = CL_SUCCESS;
  OwnedQueue queue(clCreateCommandQueue(handle(), device_.id, 0, &status));
  check(status, "open a queue");
  return queue;
}

cl_command_queue Context::queue() {
  refuse_forked_child();
  if (!queue_) queue_ = new_queue();
  return (background_units_ > 0 ? second_queue_ : queue_).get();
}

cl_int Context::drain(cl_command_queue queue) const {
  const cl_int marked = device_.quirks.finish_misses_flushed_work
                            ? clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr)
                            : CL_SUCCESS;
  const cl_int finished = clFinish(queue);
  return marked != CL_SUCCESS ? marked : finished;
}

void Context::finish() {
  if (queue_) check(drain(queue()), "complete a computation");
}

void Context::keep_in_step() {
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker), "start a computation");
  const auto earlier = std::exchange(last_step_, decltype(last_step_)(marker));
  check(clFlush(queue()), "start a computation");
  if (cl_event event = earlier.get()) check(clWaitForEvents(1, &event), "complete a computation");
}

void Context::overlap(Size units, FunctionRef<void()> background, FunctionRef<void()> foreground) {
  if (!second_queue_) second_queue_ = new_queue();
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker), "start a computation");
  const Owned<cl_event, clReleaseEvent> fork(marker);
  check(clFlush(queue()), "start a computation");
  check(clEnqueueMarkerWithWaitList(second_queue_.get(), 1, &marker, nullptr),
        "start a computation");
  ++usage_.overlaps;
  try {
    is_overlapping_ = true;
    background_units_ = units;
    background();
    check(clFlush(queue()), "start a computation");
    background_units_ = 0;
    foreground();
    check(clFlush(queue()), "start a computation");
  } catch (...) {
    join_background();
    throw;
  }
  end_overlap();
}

cl_int Context::join_background() {
  if (!std::exchange(is_overlapping_, false)) return CL_SUCCESS;
  background_units_ = 0;
  const cl_int status = drain(second_queue_.get());
  background_workspace_.clear();
  return status;
}

void Context::end_overlap() { check(join_background(), "complete a computation"); }

void Context::hold_for_background(const Buffer& buffer) {
  if (background_units_ > 0) background_workspace_.push_back(buffer);
}

BuiltProgram& Context::built(const ProgramSpec& spec) {
  refuse_forked_child();
  if (!device_.has_opencl_c_1_2) {
    throw Error(ErrorKind::Device, text("The driver of the device (", device_.name,
                                        ") is too old: clstats needs OpenCL C 1.2. ",
                                        "Choose another device with setContext(), or see "
                                        "clstats_doctor() for a newer driver."));
  }
  BuiltProgram& program = programs_[spec.id()];
  if (!program.handle) program.handle = build_program(*this, spec);
  return program;
}

Kernel& BuiltProgram::kernel(Context& context, const char* name) {
  return kernels.try_emplace(name, context, handle.get(), name).first->second;
}

Kernel& Context::kernel(const ProgramSpec& spec, const char* name) {
  return built(spec).kernel(*this, name);
}

Size Context::max_group(BuiltProgram& program) {
  if (program.max_group > 0) return program.max_group;
  const std::string names =
      query_string(clGetProgramInfo, program.handle.get(), CL_PROGRAM_KERNEL_NAMES);
  Size least = device_.max_group;
  for (std::size_t begin = 0; begin < names.size();) {
    const std::size_t end = std::min(names.find(';', begin), names.size());
    least = std::min(least,
                     program.kernel(*this, names.substr(begin, end - begin).c_str()).max_group());
    begin = end + 1;
  }
  program.max_group = least;
  return least;
}

FittedProgram Context::fit_groups(Size wanted, FunctionRef<ProgramSpec(Size)> spec_for) {
  for (Size group = halved_to_fit(wanted, device_.max_group);;) {
    const FittedProgram fitted{this, &built(spec_for(group).define("GROUP", group)), group};
    group = halved_to_fit(group, max_group(*fitted.program));
    if (group == fitted.group) return fitted;
  }
}

FittedProgram Context::fit_groups(Size wanted, const ProgramSpec& spec) {
  return fit_groups(wanted, [&spec](Size /*group*/) { return spec; });
}

FittedProgram Context::remembered(const std::string& key, Size wanted,
                                  FunctionRef<void(ProgramSpec&, Size)> describe) {
  const auto known = remembered_.find(key);
  if (known != remembered_.end()) return known->second;
  const FittedProgram program = fit_groups(wanted, [&describe](Size group) {
    ProgramSpec spec;
    describe(spec, group);
    return spec;
  });
  return remembered_[key] = program;
}

Buffer Context::unpooled(void* from, Size bytes) {
  cl_int status = CL_SUCCESS;
  OwnedMemory memory(
      clCreateBuffer(handle(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, from, &status));
  check(status, "allocate memory");
  return memory;
}

const Buffer& Context::flags() {
  std::array<Size, 2> zeros{};
  if (!flags_) flags_ = unpooled(zeros.data(), sizeof zeros);
  return flags_;
}

std::vector<std::string> Context::program_ids() const {
  std::vector<std::string> ids;
  ids.reserve(programs_.size());
  for (const auto& [id, program] : programs_) ids.push_back(id);
  return ids;
}

void Context::write(const Buffer& buffer, const void* from, Size bytes) {
  if (bytes == 0) return;
  check(clEnqueueWriteBuffer(queue(), buffer.get(), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr),
        "receive data");
  count_transfer(Direction::ToDevice, bytes);
}

void Context::read(const Buffer& buffer, void* into, Size bytes) {
  if (bytes == 0) return;
  check(clEnqueueReadBuffer(queue(), buffer.get(), CL_TRUE, 0, bytes, into, 0, nullptr, nullptr),
        "return data");
  count_transfer(Direction::ToHost, bytes);
}

bool Context::post(const Buffer& buffer, Range bytes, const char* from) {
  if (bytes.size() > kMostPostedBytes || is_overlapping_) return false;
  if (posted_.size() == kMostPosts) {
    finish();
    posted_.clear();
  }
  const std::vector<char>& copy = posted_.emplace_back(from, from + bytes.size());
  check(clEnqueueWriteBuffer(queue(), buffer.get(), CL_FALSE, bytes.begin, copy.size(), copy.data(),
                             0, nullptr, nullptr),
        "receive data");
  count_transfer(Direction::ToDevice, bytes.size());
  return true;
}

void Context::count_transfer(Direction direction, Size bytes) {
  (direction == Direction::ToHost ? usage_.downloaded : usage_.uploaded) += bytes;
  if (direction == Direction::ToHost) client().count_download(bytes);
}

void Context::fill(const Buffer& buffer, Range bytes, const void* pattern, Size pattern_bytes) {
  if (bytes.size() == 0) return;
  Element value{pattern_bytes == 8 ? DType::Double : DType::Integer};
  std::memcpy(value.bytes.data(), pattern, pattern_bytes);
  const char* word = pattern_bytes == 8 ? "typedef ulong word;" : "typedef uint word;";
  kernel(ProgramSpec().add_source(word).add("runtime/fill"), "fill")
      .bind(buffer, bytes.begin / pattern_bytes, value)
      .launch_over(bytes.size() / pattern_bytes);
}

Buffer Context::zeros(Size bytes) {
  Buffer buffer = pool_.acquire(bytes);
  const cl_uint zero = 0;
  fill(buffer, {0, bytes}, &zero, sizeof zero);
  return buffer;
}

void Context::copy(const Buffer& from, const Buffer& to, Size bytes) {
  for (Size at = 0; at < bytes; at += kCommandBytes) {
    check(clEnqueueCopyBuffer(queue(), from.get(), to.get(), at, at,
                              part(at, kCommandBytes, bytes).size(), 0, nullptr, nullptr),
          "copy memory");
  }
}

void finish_all() {
  for (const auto& [number, context] : known_contexts()) context->finish();
}

}  // namespace clstats
