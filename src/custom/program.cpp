#include "custom/program.h"

#include <algorithm>
#include <list>
#include <sstream>

#include "runtime/client.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr std::size_t kKeptCustomPrograms = 32;
constexpr std::size_t kCustomLine = 128;  // Both divide the padding of the arguments.
constexpr std::size_t kCustomSide = 16;

// The package's header is pasted in, because drivers disagree on how to quote an include path.
std::string with_generator(std::string source) {
  const std::string directive = "#include <clstats/mrg31k3p.cl>";
  const std::string lines = "\n" + source;
  for (std::size_t at = lines.find(directive); at != std::string::npos;
       at = lines.find(directive, at + 1)) {
    if (lines[lines.find_last_not_of(" \t", at - 1)] != '\n') continue;
    const auto line = std::count(lines.data(), lines.data() + at, '\n');
    return source.replace(
        at - 1, directive.size(),
        text(read_text_file(client().string("kernel_dir") + "/random/mrg31k3p.cl"), "#line ", line,
             "\n"));
  }
  return source;
}

CustomProgram build_custom(Context& context, const std::string& source, const std::string& label) {
  const auto [built, log] = compile_source(context, with_generator(source), "-cl-kernel-arg-info");
  if (!built) {
    throw Error(
        ErrorKind::Build,
        text("'", label, "' does not compile for the device (", context.device().name, "):\n", log),
        log);
  }

  // Each kernel keeps the program alive.
  CustomProgram program;
  std::istringstream names(query_string(clGetProgramInfo, built.get(), CL_PROGRAM_KERNEL_NAMES));
  for (std::string name; std::getline(names, name, ';');) {
    program.try_emplace(name, context, built.get(), name);
  }
  return program;
}

}  // namespace

CustomKernel::CustomKernel(Context& context, cl_program program, const std::string& name)
    : context_(context) {
  cl_int status = CL_SUCCESS;
  handle_.reset(clCreateKernel(program, name.c_str(), &status));
  check(status, "load a kernel");
}

std::vector<CustomParameter> CustomKernel::parameters() const {
  const char* action = "describe a kernel's parameters";
  cl_kernel kernel = handle_.get();
  cl_uint count = 0;
  check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr), action);
  std::vector<CustomParameter> all;
  for (cl_uint k = 0; k < count; ++k) {
    cl_kernel_arg_address_qualifier space = 0;
    check(clGetKernelArgInfo(kernel, k, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                             nullptr),
          action);
    all.push_back({query_string(clGetKernelArgInfo, kernel, k, CL_KERNEL_ARG_NAME),
                   query_string(clGetKernelArgInfo, kernel, k, CL_KERNEL_ARG_TYPE_NAME),
                   space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? "value"
                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local"
                                                          : "buffer"});
  }
  return all;
}

std::array<std::size_t, 3> CustomKernel::group_for(std::size_t rank) const {
  const Device& device = context_.device();
  const auto ask = [&](cl_kernel_work_group_info what, auto& answer) {
    check(clGetKernelWorkGroupInfo(handle_.get(), device.id, what, sizeof answer, &answer, nullptr),
          "load a kernel");
  };
  std::array<std::size_t, 3> group{};
  ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, group);
  if (group[0] != 0) return group;

  std::size_t most = 0;
  ask(CL_KERNEL_WORK_GROUP_SIZE, most);
  group = {1, 1, 1};
  for (std::size_t side = 0; side < rank; ++side) {
    group[side] = rank == 1 ? kCustomLine : kCustomSide;
    while (group[side] > 1 &&
           (group[0] * group[1] > most || group[side] > device.max_items[side])) {
      group[side] /= 2;
    }
  }
  return group;
}

void CustomKernel::launch(const std::vector<CustomValue>& values,
                          const std::vector<Size>& grid) const {
  cl_uint index = 0;
  for (const CustomValue& value : values) {
    const auto set = [&](const auto& held) {
      return clSetKernelArg(handle_.get(), index++, sizeof(decltype(held)), &held);
    };
    check(std::visit(set, value), "take a kernel's argument");
  }
  const std::array<std::size_t, 3> group = group_for(grid.size());
  std::array<std::size_t, 3> items = group;
  for (std::size_t side = 0; side < grid.size(); ++side) {
    items[side] = round_up(grid[side], static_cast<Size>(group[side]));
  }
  const cl_uint rank = items[2] > 1 ? 3 : items[1] > 1 ? 2 : 1;
  check(clEnqueueNDRangeKernel(context_.queue(), handle_.get(), rank, nullptr, items.data(),
                               group.data(), 0, nullptr, nullptr),
        "start a custom kernel");
  ++context_.usage().launches;
}

std::shared_ptr<const CustomProgram> custom_program(Context& context, const std::string& source,
                                                    const std::string& label) {
  struct Built {
    const Context* context;
    std::string source;
    std::shared_ptr<const CustomProgram> program;
  };
  // The last used first. Never destroyed, like the contexts.
  static auto* recent = new std::list<Built>;

  refuse_forked_child();
  const auto found = std::find_if(recent->begin(), recent->end(), [&](const Built& built) {
    return built.context == &context && built.source == source;
  });
  if (found != recent->end()) {
    recent->splice(recent->begin(), *recent, found);
  } else {
    recent->push_front(
        {&context, source, std::make_shared<CustomProgram>(build_custom(context, source, label))});
    if (recent->size() > kKeptCustomPrograms) recent->pop_back();
  }
  return recent->front().program;
}

}  // namespace clstats
