#include "runtime/program.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "runtime/client.h"
#include "runtime/context.h"
#include "runtime/error.h"
#include "runtime/host_memory.h"
#include "runtime/loop_guard.h"
#include "runtime/program_cache.h"

namespace clstats {
namespace {

std::string percent_encoded(const std::string& source) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string word;
  for (const char character : source) {
    const auto code = static_cast<unsigned char>(character);
    if (code > ' ' && code != '%') {
      word += character;
    } else {
      word += {'%', digits[code / 16], digits[code % 16]};
    }
  }
  return word;
}

cl_int compile(cl_program program, const Device& device, const std::string& options) {
  static bool has_compiled = false;  // The first time also loads the compiler.
  require_address_space(has_compiled ? kDriverReserve / 2 : kDriverReserve, "Compiling a kernel");
  has_compiled = true;
  const std::string all =
      options +
      (device.rounds_float_division ? " -w -cl-fp32-correctly-rounded-divide-sqrt" : " -w");
  return clBuildProgram(program, 1, &device.id, all.c_str(), nullptr, nullptr);
}

// Null if the driver does not take the binary.
OwnedProgram from_binary(Context& context, const std::string& binary, const std::string& options) {
  if (binary.empty()) return nullptr;
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t length = binary.size();
  cl_int status = CL_SUCCESS;
  OwnedProgram program(clCreateProgramWithBinary(context.handle(), 1, &context.device().id, &length,
                                                 &bytes, nullptr, &status));
  if (status != CL_SUCCESS || compile(program.get(), context.device(), options) != CL_SUCCESS) {
    return nullptr;
  }
  return program;
}

std::string binary_of(cl_program program) {
  std::size_t length = 0;
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, nullptr);
  std::string binary(length, '\0');
  char* into = binary.data();
  const bool copied = length > 0 && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof into,
                                                     &into, nullptr) == CL_SUCCESS;
  return copied ? binary : "";
}

// Empty unless the binary is PTX for sm_90.
std::string retargeted(std::string ptx) {
  const std::string_view target = ".target sm_90", comment = "//sm_90a ";
  const std::size_t found = ptx.find(target);
  if (found == std::string::npos) return "";
  ptx.insert(found + target.size(), "a");
  for (std::size_t at = 0; (at = ptx.find(comment, at)) != std::string::npos;) {
    ptx.erase(at, comment.size());
  }
  return ptx;
}

// Empty if this platform's binaries are not kept. PoCL has a cache of its own, and when asked for a
// binary it compiles every kernel a second time, for work-groups of any size.
std::string cache_folder(const Platform& platform) {
  std::string folder = client().string("cache_dir");
  const bool is_pocl = platform.name == kPoclPlatform;
  if (is_pocl && client().number("cache_pocl") == 0) folder.clear();
  return folder;
}

// Local memory is of no use without a barrier, and a program says if it has the other kind of
// array. The rest keep their vectoriser.
std::string workarounds(const Device& device, const std::string& source) {
  const auto has = [&source](const char* word) { return source.find(word) != std::string::npos; };
  if (!device.quirks.misvectorises_arrays || !(has("barrier") || has("INDEXES_PRIVATE_MEMORY")))
    return "";
  return " -D__kernel=__attribute__((intel_vec_len_hint(1)))__kernel -Dkernel=__kernel";
}

}  // namespace

Compiled compile_source(Context& context, const std::string& source, const std::string& options) {
  const Device& device = context.device();
  const char* characters = source.c_str();
  cl_int status = CL_SUCCESS;
  OwnedProgram program(
      clCreateProgramWithSource(context.handle(), 1, &characters, nullptr, &status));
  check(status, "load a kernel");
  if (compile(program.get(), device, options + workarounds(device, source)) != CL_SUCCESS) {
    return {nullptr,
            query_string(clGetProgramBuildInfo, program.get(), device.id, CL_PROGRAM_BUILD_LOG)};
  }
  ++context.usage().compiled;
  return {std::move(program), ""};
}

ProgramSpec::ProgramSpec() = default;
ProgramSpec::ProgramSpec(const ProgramSpec&) = default;
ProgramSpec& ProgramSpec::operator=(const ProgramSpec&) = default;
ProgramSpec::~ProgramSpec() = default;

ProgramSpec& ProgramSpec::add(std::string_view name) {
  parts_.push_back({std::string(name), false});
  return *this;
}

ProgramSpec& ProgramSpec::add_source(std::string source) {
  parts_.push_back({std::move(source), true});
  return *this;
}

ProgramSpec& ProgramSpec::define_word(const char* name, const char* identifier) {
  options_.append(" -D").append(name).append("=").append(identifier);
  return *this;
}

ProgramSpec& ProgramSpec::define(const char* name, Size value) {
  return define_word(name, std::to_string(value).c_str());
}

ProgramSpec& ProgramSpec::define(const char* name, DType type) {
  uses_double_ = uses_double_ || type == DType::Double;
  return define_word(name, type_name(type));
}

ProgramSpec& ProgramSpec::for_sm_90a() {
  for_sm_90a_ = true;
  return *this;
}

std::string ProgramSpec::id() const {
  std::string id = options_;
  for (const Part& part : parts_) {
    if (part.generated) {
      id.append(" source:").append(percent_encoded(part.text));
    } else {
      id.append(" ").append(part.text);
    }
  }
  return id;
}

std::string ProgramSpec::source() const {
  const std::string folder = client().string("kernel_dir");
  std::string source;
  for (const Part& part : parts_) {
    source +=
        part.generated ? part.text + "\n" : read_text_file(text(folder, "/", part.text, ".cl"));
  }
  return source;
}

const std::string& ProgramSpec::last_file() const {
  const auto is_file = [](const Part& part) { return !part.generated; };
  return std::find_if(parts_.rbegin(), parts_.rend(), is_file)->text;
}

std::string read_text_file(const std::string& path) {
  const std::ifstream file(std::filesystem::u8path(path), std::ios::binary);
  if (!file) throw Error(ErrorKind::Build, text("The file '", path, "' cannot be read."));
  std::string contents = text(file.rdbuf());
  contents.erase(std::remove(contents.begin(), contents.end(), '\r'), contents.end());
  return contents;
}

OwnedProgram build_program(Context& context, const ProgramSpec& spec) {
  const Device& device = context.device();
  if (spec.uses_double()) context.require_double();

  const std::string source =
      device.quirks.cuts_long_loops ? with_loop_guards(spec.source()) : spec.source();
  const std::string options =
      text("-cl-std=CL1.2 -DUSES_DOUBLE=", spec.uses_double(),
           " -DROUGH_DIVISION=", !device.rounds_float_division, spec.options());
  const Platform& platform = inventory().platforms[device.platform];
  const std::string key = text(platform.version, "\n", device.name, "\n", device.driver, "\n",
                               options, "\n", source, '\0');

  const std::string cache = cache_folder(platform);
  if (!cache.empty()) {
    if (OwnedProgram cached = from_binary(context, load_cached(cache, key), options)) return cached;
  }
  const auto started = std::chrono::steady_clock::now();
  Compiled built = compile_source(context, source, options);
  client().report_build(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count());
  std::string binary;
  if (built.program && spec.is_for_sm_90a()) {
    binary = retargeted(binary_of(built.program.get()));
    built = {from_binary(context, binary, options), "The driver refused the PTX for sm_90a."};
  }
  if (!built.program) {
    throw Error(ErrorKind::Build,
                text("The driver of the device (", device.name, ") could not compile the '",
                     spec.last_file(),
                     "' kernel. Update the driver, or choose another device with setContext(). "
                     "The compiler's log is in the `detail` field of this error."),
                built.log);
  }
  if (!cache.empty()) {
    store_cached(cache, key, binary.empty() ? binary_of(built.program.get()) : binary);
  }
  return std::move(built.program);
}

}  // namespace clstats
